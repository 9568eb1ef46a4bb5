// Package replication sends true motion through a schema, over a simulated
// link, to a receiver, and measures what that costs in error and in bytes.
//
// [Measure] runs a whole source and returns a [Report]. A [Run] does the same a
// frame at a time, for drawing. A [Replay] is the receiver alone, for captured
// packets. docs/replication.md gives the rules.
package replication
