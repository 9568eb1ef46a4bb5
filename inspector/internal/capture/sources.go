package capture

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"bitlens/inspector/internal/capture/dissect"
	"bitlens/inspector/internal/capture/paste"
	"bitlens/inspector/internal/capture/pcapfile"
)

// nothingReadable is the contents of an input that gave no frame and no run of bytes.
const nothingReadable = "no frames and no bytes in the form asked for"

// A frameFeed hands out a dissector's payloads, and ends with it.
type frameFeed struct {
	dissector *dissect.Dissector
	frames    int
	cut       int   // payloads that lack their end
	end       error // of the frames, once they have ended
}

func (f *frameFeed) add(link int, data []byte, stamp dissect.Stamp) {
	f.frames++
	f.dissector.Add(link, data, stamp)
}

func (f *frameFeed) take(p *Packet) bool {
	found := f.dissector.Next(p)
	if found && p.Missing > 0 {
		f.cut++
	}
	return found
}

func (f *frameFeed) finish(end error) {
	f.end = end
	f.dissector.Finish()
}

func (f *frameFeed) ending() error {
	limits := f.dissector.Err()
	switch {
	case limits == nil:
		return f.end
	case errors.Is(f.end, io.EOF):
		return limits
	}
	return errors.Join(f.end, limits)
}

func (f *frameFeed) notes() []string {
	notes := f.dissector.Notes()
	if f.cut > 0 {
		notes = append(notes, fmt.Sprintf("the snap length cut %d of the packets short; capture with -s 0 to keep them whole", f.cut))
	}
	return notes
}

// A fileSource reads a pcap or pcapng file.
type fileSource struct {
	frameFeed
	file    *pcapfile.Reader
	origin  int64 // nanoseconds, of the first frame that has a time
	started bool
	comment string   // of the section
	server  endpoint // that the comment names
}

func openFile(in io.Reader, s settings) (source, error) {
	file, err := pcapfile.NewReader(in)
	if err != nil {
		return nil, err
	}
	return &fileSource{file: file, frameFeed: frameFeed{dissector: dissect.New(s.Options)}}, nil
}

func (s *fileSource) next(p *Packet) error {
	for !s.take(p) {
		if s.end != nil {
			return s.ending()
		}
		var frame pcapfile.Frame
		if err := s.file.Next(&frame); err != nil {
			s.finish(err)
			continue
		}
		stamp := dissect.Stamp{Frame: frame.Number, Timed: frame.Timed}
		if frame.Timed {
			if !s.started {
				s.origin, s.started = frame.Nanos, true
			}
			stamp.Time = float64(frame.Nanos-s.origin) / 1e9
		}
		s.add(frame.Link, frame.Data, stamp)
	}
	if s.comment != s.file.Comment() {
		s.comment, s.server = s.file.Comment(), endpoint{}
		if address, ok := strings.CutPrefix(s.comment, serverComment); ok {
			s.server, _ = parseEndpoint(address) // or it is someone's own comment
		}
	}
	s.server.markServer(p)
	return nil
}

func (s *fileSource) contents() string {
	if s.frames == 0 && !errors.Is(s.end, io.EOF) {
		return nothingReadable
	}
	return s.dissector.Contents()
}

// runs are the byte strings of a paste, or the one of a raw file.
type runs interface {
	Next(*paste.Packet) error
	Notes() []string
}

// A pasteSource reads payloads or whole frames. Where the text does not say which, all are like the first.
type pasteSource struct {
	frameFeed
	settings
	runs       runs
	run        paste.Packet
	count      int
	link       int  // of the latest frame that was convincing
	guessed    bool // level was told from the first run
	otherLevel int  // runs that do not look like the first
	otherPort  int
	otherFlow  Flow // the latest that --port left out
	noPort     int
	wholeFile  bool // the first run starts as a capture file does
}

func newPasteSource(r runs, s settings) *pasteSource {
	return &pasteSource{runs: r, settings: s, link: -1, frameFeed: frameFeed{dissector: dissect.New(s.Options)}}
}

func (s *pasteSource) next(p *Packet) error {
	for !s.take(p) {
		if s.end != nil {
			return s.ending()
		}
		if err := s.runs.Next(&s.run); err != nil {
			s.finish(err)
			continue
		}
		if s.count++; s.count == 1 {
			s.wholeFile = pcapfile.HasMagic(s.run.Data)
		}
		if !s.addFrame() && s.isOnPort() {
			*p = s.run.Packet
			break
		}
	}
	return nil
}

// addFrame reports whether the latest run is no payload as it stands, and if so dissects it.
func (s *pasteSource) addFrame() bool {
	run, forced := &s.run, s.level != "" && !s.guessed
	stamp := dissect.Stamp{Frame: cmp.Or(run.Frame, s.count), Time: run.Time, Timed: run.Timed}
	switch {
	case forced && s.level == formatPayloads:
		return false
	case run.Segment != nil:
		s.frames++
		s.dissector.AddSegment(run.Src, run.Dst, *run.Segment, run.Data, stamp)
		return true
	case !forced && run.Level == paste.Payload:
		if run.Transport == "ws" {
			s.dissector.Decrypted()
		}
		return false
	}
	link, isFrame := dissect.GuessLink(run.Data)
	if isFrame {
		s.link = link
	} else if run.Level == paste.Frame && s.link >= 0 {
		link = s.link
	}
	if forced || run.Level == paste.Frame {
		s.add(link, run.Data, stamp)
		return true
	}
	if s.level == "" {
		s.level, s.guessed = formatPayloads, true
		if isFrame {
			s.level = formatFrames
		}
	}
	switch {
	case isFrame != (s.level == formatFrames):
		s.otherLevel++
	case isFrame:
		s.add(link, run.Data, stamp)
	}
	return s.level == formatFrames
}

func (s *pasteSource) isOnPort() bool {
	switch {
	case s.Port == 0 || s.run.Src.Port() == s.Port || s.run.Dst.Port() == s.Port:
		return true
	case !s.run.Src.IsValid() && !s.run.Dst.IsValid():
		s.noPort++
		return true
	}
	s.otherPort++
	s.otherFlow = s.run.Flow()
	return false
}

func (s *pasteSource) notes() []string {
	notes := s.runs.Notes()
	if s.level == formatFrames && s.guessed {
		notes = append(notes, "read the bytes as whole frames and took the payloads out; to keep the headers, use --input payloads")
	}
	switch {
	case s.otherLevel > 0 && s.level == formatFrames:
		notes = append(notes, fmt.Sprintf("left out %d of the %d pasted packets, which have no IP header", s.otherLevel, s.count))
	case s.otherLevel > 0:
		notes = append(notes, fmt.Sprintf("%d of the %d pasted packets look like whole frames; to take their payloads out, use --input frames", s.otherLevel, s.count))
	}
	if s.wholeFile && s.form != formatRaw {
		notes = append(notes, "the pasted bytes are a whole capture file; to get its packets, make a file of them, as with xxd -r or base64 -d")
	}
	if s.noPort > 0 {
		notes = append(notes, "--port has no effect on packets that have no addresses")
	}
	if s.Prefix != nil && s.frames == 0 {
		notes = append(notes, "--prefix has no effect here: it splits the TCP streams of a capture")
	}
	return append(notes, s.frameFeed.notes()...)
}

func (s *pasteSource) contents() string {
	switch {
	case s.frames > 0:
		return s.dissector.Contents() + "; to keep the headers, use --input payloads"
	case s.otherPort > 0:
		return fmt.Sprintf("nothing on port %d, and %d on others, such as %s", s.Port, s.otherPort, s.otherFlow)
	}
	return nothingReadable
}
