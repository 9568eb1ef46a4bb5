package schema

// Limits on input, all well above real use. docs/limits.md lists them.
const (
	maxErrors    = 50 // reported at once
	maxFields    = 4096
	maxName      = 128  // bytes
	maxExprText  = 1024 // bytes
	maxExprDepth = 64

	maxTypeNesting  = 64        // named types and groups within one another
	maxExpanded     = 1_000_000 // values of named types, counted at each use
	maxLayers       = 8         // layers and imports within one another
	maxFiles        = 64        // files that one schema reads
	maxCombinations = 64        // of variables to try
	maxIDParts      = 3

	maxPacket       = 64 << 20 // bytes
	maxEntries      = 1 << 20  // values and records in one packet
	maxEmptyRecords = 4096     // records of no width in one packet

	maxTreeNames = 1 << 14 // that a Packet remembers; it then starts again

	maxMessage   = 16 << 20 // bytes, once joined, decompressed or cut from a stream
	maxOpened    = 64 << 20 // bytes that one datagram decompresses to in all
	maxFragments = 1 << 16  // of one message
	// These are for one direction of a connection.
	maxChannels  = 1024
	maxJoins     = 256      // messages that lack fragments
	maxHeld      = 4096     // pieces that wait for an earlier one
	maxHeldBytes = 32 << 20 // of both

	maxHistorySlots = 1 << 20 // entities times relative fields, in one flow
)
