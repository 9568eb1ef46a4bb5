package schema

// Limits on input, all well above real use. docs/limits.md lists them.
const (
	maxText      = 256 << 10 // bytes of a schema
	maxNesting   = 64        // YAML lists and mappings within each other
	maxNodes     = 100_000   // YAML values, with aliases expanded
	maxKeys      = 4096      // of one YAML mapping
	maxKeyPath   = 1024      // bytes of the keys that lead to a value
	maxFields    = 4096
	maxName      = 128  // bytes
	maxExprText  = 1024 // bytes
	maxExprDepth = 64

	maxPacket       = 64 << 20 // bytes
	maxEntries      = 1 << 20  // values and records in one packet
	maxEmptyRecords = 4096     // records of no width in one packet

	maxHistorySlots = 1 << 20 // entities times relative fields, in one flow
)
