module bitlens/codec/bench

go 1.26.0

require (
	bitlens v0.0.0
	github.com/flanglet/kanzi-go/v2 v2.6.0
	github.com/gopacket/gopacket v1.8.0
	github.com/icza/bitio v1.0.0
)

require (
	github.com/agnivade/levenshtein v1.2.2 // indirect
	github.com/bufbuild/protocompile v0.14.1 // indirect
	github.com/goccy/go-yaml v1.19.2 // indirect
	github.com/klauspost/compress v1.20.5 // indirect
	github.com/pierrec/lz4/v4 v4.1.29 // indirect
	golang.org/x/net v0.61.0 // indirect
	golang.org/x/sync v0.25.0 // indirect
	golang.org/x/sys v0.50.0 // indirect
	golang.org/x/text v0.44.0 // indirect
	google.golang.org/protobuf v1.36.12 // indirect
)

replace bitlens => ../..

exclude github.com/ebitengine/debugui v0.3.0
