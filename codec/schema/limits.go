package schema

// Limits on input, all well above real use. docs/limits.md lists them.
const (
	maxErrors    = 50 // reported at once
	maxFields    = 4096
	maxName      = 128  // bytes
	maxExprText  = 1024 // bytes
	maxExprDepth = 64

	maxPacket       = 64 << 20 // bytes
	maxEntries      = 1 << 20  // values and records in one packet
	maxEmptyRecords = 4096     // records of no width in one packet

	maxHistorySlots = 1 << 20 // entities times relative fields, in one flow
)
