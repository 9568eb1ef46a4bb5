package tracefile

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	// maxDepth bounds the nesting of a JSON line.
	maxDepth = 32
	// rememberedPaths bounds the memory that a log of ever new keys can take.
	rememberedPaths = 100_000
)

// A path is a place in the lines' JSON, named by its dotted keys. Paths are
// remembered from line to line, with all that their names imply.
type path struct {
	key, name string
	// role is what the name means, and isMotion whether that is a motion role.
	role     string
	isMotion bool
	parent   *path
	children map[string]*path
	// first and next are the child and the sibling that came next last time, as they most likely will again.
	first, next *path
	// records is the root of the paths in the records of an array or a keyed object.
	records *path
	// keyed says that this object's keys are ids, but for those among its children.
	keyed  bool
	column *column
}

// A field is one value of a line. Its text is valid until the next line.
type field struct {
	*path
	text []byte
}

// A record is an object in an array or a keyed object, which is its list.
type record struct {
	list   *path
	fields []field
}

// A document is a JSON line, flattened. It is reused from line to line.
type document struct {
	fields  []field
	records []record
	// removed holds the ids in an array of that name.
	removed [][]byte
	// isPacket says that decode printed the line. Its fields are then those of
	// its values, and envelope holds what is around them, by envelopeKeys.
	isPacket bool
	envelope [len(envelopeKeys)][]byte

	mapping     Mapping
	root, outer *path
	paths       int
	line        []byte
	shape       shape
	buffer      bytes.Buffer
	decoder     jsontext.Decoder
	err         error
}

var envelopeKeys = [...]string{"n", "time", "src", "dst", "error"}

var (
	errTwoObjects = errors.New("a second object follows the first")
	errTooDeep    = errors.New("nested too deep")
	errNoObject   = errors.New("no object")

	// Ids in a code page stay distinct if their bytes pass through.
	jsonOptions = []jsontext.Options{jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)}
)

func newDocument(m Mapping) *document { return &document{mapping: m, root: &path{}, outer: &path{}} }

// parse reads the object on a line, after any words of the logger's.
func (d *document) parse(line []byte) error {
	start := bytes.IndexByte(line, '{')
	if start < 0 || !bytes.HasPrefix(bytes.TrimSpace(line[start+1:]), []byte(`"`)) {
		return errNoObject
	}
	if d.shape.fit(line[start:]) {
		return nil
	}
	d.line, d.shape.slots = append(d.line[:0], line[start:]...), d.shape.slots[:0]
	if d.isPacket = bytes.Contains(d.line, []byte(`"n"`)) && d.readPacket(); !d.isPacket {
		d.restart()
		d.fields = d.object(d.fields, d.root, 0)
	}
	if d.err == nil && bytes.HasPrefix(bytes.TrimLeft(d.line[d.decoder.InputOffset():], ", \t"), []byte("{")) {
		return errTwoObjects
	}
	if d.err == nil {
		d.shape.learn(d.line, d)
	}
	return d.err
}

func (d *document) restart() {
	d.buffer = *bytes.NewBuffer(d.line)
	d.decoder.Reset(&d.buffer, jsonOptions...)
	d.fields, d.records, d.removed, d.err = d.fields[:0], d.records[:0], d.removed[:0], nil
}

// readPacket reads the line as decode's, and reports whether it is.
func (d *document) readPacket() (is bool) {
	d.restart()
	clear(d.envelope[:])
	for d.token(); d.more('}'); {
		switch key := string(d.scalar()); {
		case key == "values" && d.decoder.PeekKind() == '{':
			d.fields, is = d.object(d.fields, d.root, 0), true
		case key == "error" && d.decoder.PeekKind() != 'n':
			d.scalar()
			d.envelope[len(envelopeKeys)-1] = []byte("failed")
		default:
			value := d.scalar()
			if i := slices.Index(envelopeKeys[:], key); i >= 0 {
				d.envelope[i] = value
			}
			is = is || key == "hex"
		}
	}
	return is && d.envelope[0] != nil
}

func (d *document) token() {
	if _, err := d.decoder.ReadToken(); d.err == nil {
		d.err = err
	}
}

// more reports whether an object or array goes on, and otherwise reads its end.
func (d *document) more(end jsontext.Kind) bool {
	if d.err == nil && d.decoder.PeekKind() == end {
		d.token()
		return false
	}
	return d.err == nil
}

// scalar reads any value, and returns the text of a number, string or boolean.
func (d *document) scalar() []byte {
	value, err := d.decoder.ReadValue()
	if err != nil {
		if d.err == nil {
			d.err = err
		}
		return nil
	}
	end := int(d.decoder.InputOffset())
	switch text := d.line[end-len(value) : end]; text[0] {
	case '"':
		if bytes.IndexByte(text, '\\') >= 0 {
			text, _ = jsontext.AppendUnquote(nil, text) // it mends what is not UTF-8, and says so
			return bytes.TrimSpace(text)
		}
		return bytes.TrimSpace(text[1 : len(text)-1])
	case '{', '[', 'n':
		return nil
	default:
		return text
	}
}

func (d *document) child(p *path, key []byte) *path {
	if known := p.children[string(key)]; known != nil {
		return known
	}
	c := &path{key: string(key), name: strings.ToLower(string(key)), parent: p}
	if p.name != "" {
		c.name = p.name + "." + c.name
	}
	if found, ok := d.mapping.headerRole(c.name); ok {
		c.role, c.isMotion = found.Role, slices.Contains(MotionRoles, found.Role)
	}
	if d.paths++; d.paths <= rememberedPaths {
		if p.children == nil {
			p.children = map[string]*path{}
		}
		p.children[c.key] = c
	}
	return c
}

func (d *document) object(fields []field, p *path, depth int) []field {
	expected := &p.first
	for d.token(); d.more('}'); {
		key := d.scalar()
		if kind := d.decoder.PeekKind(); p.keyed && (kind == '{' || kind == '[') && p.children[string(key)] == nil {
			d.record(p, key, depth+1)
			continue
		}
		if *expected == nil || (*expected).key != string(key) {
			*expected = d.child(p, key)
		}
		c := *expected
		fields, expected = d.value(fields, c, depth+1), &c.next
	}
	return fields
}

func (d *document) value(fields []field, p *path, depth int) []field {
	switch kind := d.decoder.PeekKind(); {
	case kind != '{' && kind != '[':
		return append(fields, field{p, d.scalar()})
	case depth > maxDepth:
		d.err = errTooDeep
		return fields
	case kind == '{':
		return d.object(fields, p, depth)
	}
	return d.array(fields, p, depth)
}

// array takes objects as records, and two to four other items as a vector.
func (d *document) array(fields []field, p *path, depth int) []field {
	start, items := len(fields), 0
	for d.token(); d.more(']'); items++ {
		switch isObject := d.decoder.PeekKind() == '{'; {
		case strings.EqualFold(p.key, "removed"):
			d.removal(isObject, depth)
		case isObject:
			d.record(p, nil, depth)
		case items < len(axisNames):
			fields = append(fields, field{d.child(p, []byte(axisNames[items])), d.scalar()})
		default:
			d.scalar()
		}
	}
	if items < 2 || items > len(axisNames) {
		return fields[:start]
	}
	return fields
}

func (d *document) removal(isObject bool, depth int) {
	if !isObject {
		d.removed = append(d.removed, d.scalar())
		return
	}
	for _, f := range d.value(nil, d.outer, depth+1) {
		if f.name == "id" {
			d.removed = append(d.removed, f.text)
		}
	}
}

// record reads one of a list's records. Its key, if any, is its id unless it has its own.
func (d *document) record(list *path, key []byte, depth int) {
	if list.records == nil {
		list.records = &path{}
	}
	i := len(d.records)
	d.records = slices.Grow(d.records, 1)[:i+1]
	fields := d.records[i].fields[:0]
	if key != nil {
		fields = append(fields, field{d.child(list.records, []byte("id")), key})
	}
	fields = d.value(fields, list.records, depth+1)
	d.records[i] = record{list, fields}
}
