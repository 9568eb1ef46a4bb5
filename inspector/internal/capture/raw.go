package capture

import (
	"bytes"
	"cmp"
	"fmt"
	"io"

	"bitlens/inspector/internal/capture/paste"
)

// maxGuessedRaw is the size past which unknown bytes are more likely the wrong file than a packet.
const maxGuessedRaw = 1 << 20

// A rawRun is an input whose bytes are one packet.
type rawRun struct {
	data    []byte
	guessed bool
	given   bool
}

func openRaw(in io.Reader, s settings) (source, error) {
	guessed, limit := s.form != formatRaw, MaxPayload
	if guessed {
		limit = maxGuessedRaw
	}
	data, err := io.ReadAll(io.LimitReader(in, int64(limit)+1))
	if err != nil {
		return nil, fmt.Errorf("the input stops at byte %d: %w", len(data), err)
	}
	switch foreign := refuseForeign(data); {
	case guessed && foreign != nil:
		return nil, foreign
	case guessed && len(data) > limit:
		return nil, fmt.Errorf("the input is neither a capture file nor text, and over the limit of %d MiB for a guess that it is one packet; "+
			"if it is, use --input raw, which has a limit of %d MiB", limit>>20, MaxPayload>>20)
	case len(data) > limit:
		return nil, fmt.Errorf("as one raw packet, the input is over the limit of %d MiB", limit>>20)
	}
	s.level = cmp.Or(s.level, formatPayloads)
	return newPasteSource(&rawRun{data: data, guessed: guessed}, s), nil
}

func (r *rawRun) Next(p *paste.Packet) error {
	if r.given {
		return io.EOF
	}
	*p, r.given = paste.Packet{Packet: Packet{Data: r.data}}, true
	return nil
}

func (r *rawRun) Notes() []string {
	if !r.guessed {
		return nil
	}
	return []string{fmt.Sprintf("the input is neither a capture file nor text, so its %d bytes were read as one raw packet", len(r.data))}
}

// refuseForeign keeps well-known kinds of file from being taken for one raw packet.
func refuseForeign(data []byte) error {
	const unpack, convert, other = "unpack it first", "save it as pcapng in Wireshark", "choose a capture or a text of packets"
	for _, kind := range []struct {
		at                  int
		magic, name, advice string
	}{
		{0, "PK\x03\x04", "a zip archive", unpack},
		{0, "7z\xbc\xaf\x27\x1c", "a 7z archive", unpack},
		{0, "Rar!\x1a\x07", "a RAR archive", unpack},
		{257, "ustar", "a tar archive", unpack},
		{0, "\xfd7zXZ\x00", "compressed with xz", unpack},
		{4, "1AY&SY", "compressed with bzip2", unpack},
		{0, "\x04\x22\x4d\x18", "compressed with lz4", unpack},
		{0, gzipMagic, "compressed twice", unpack},
		{0, zstdMagic, "compressed twice", unpack},
		{0, "snoop\x00\x00\x00", "a snoop capture", convert},
		{0, "GMBU", "a Network Monitor capture", convert},
		{0, "\x89PNG\r\n", "a picture", "paste the bytes as text"},
		{6, "JFIF\x00", "a picture", "paste the bytes as text"},
		{6, "Exif\x00", "a picture", "paste the bytes as text"},
		{0, "GIF89a", "a picture", "paste the bytes as text"},
		{0, "%PDF-", "a PDF document", "paste the bytes as text"},
		{4, "ftyp", "a video or a picture", other},
		{0, "RIFF", "a sound, a video or a picture", other},
		{0, "\x7fELF", "a program", other},
		{78, "This program cannot", "a program", other},
		{0, "SQLite format 3", "a database", other},
	} {
		if bytes.HasPrefix(data[min(kind.at, len(data)):], []byte(kind.magic)) {
			return fmt.Errorf("the input is %s; %s, or use --input raw if it is one packet", kind.name, kind.advice)
		}
	}
	return nil
}
