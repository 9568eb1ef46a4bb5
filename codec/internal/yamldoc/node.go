package yamldoc

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

// A Node is a YAML value with its position. Scalars stay text, because the
// library's own conversions silently take 1e-3 for a string and 12.7 for 12.
type Node struct {
	Kind         Kind
	Text         string
	Items        []*Node
	Pairs        []Pair
	Line, Column int
	Size         int // nodes within it, with aliases expanded

	flow    bool // written in braces or brackets
	depth   int
	aliases bool // it holds an alias, whose node is its anchor's
}

// Kind is what a Node holds.
type Kind uint8

// The kinds.
const (
	Empty Kind = iota // nothing after the colon
	Null              // ~ or null, which unsets a key
	Scalar
	List
	Mapping
)

// A Pair is one entry of a mapping.
type Pair struct {
	Key, Value *Node
	merged     bool // it came through <<
}

// Get returns the value of a mapping's key, or nil.
func (n *Node) Get(key string) *Node {
	for _, p := range n.Pairs {
		if p.Key.Text == key && p.Value.Kind != Null {
			return p.Value
		}
	}
	return nil
}

// follow goes down by keys and list indexes.
func (n *Node) follow(route []string) *Node {
	for _, step := range route {
		if n == nil {
			break
		}
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(n.Items) {
			n = n.Items[i]
		} else {
			n = n.Get(step)
		}
	}
	return n
}

// parseYAML reads text that has only line feeds and no byte order mark.
func parseYAML(text string) (root *Node, err error) {
	defer func() {
		if recover() != nil { // the library panics on some malformed input
			root, err = nil, start.Errorf("this is not valid YAML")
		}
	}()
	tokens := lexer.Tokenize(text)
	if err := checkTokens(tokens); err != nil {
		return nil, err
	}
	file, err := parser.Parse(tokens, 0)
	var syntax yaml.Error
	if errors.As(err, &syntax) && syntax.GetToken() != nil {
		return nil, syntaxError(text, syntax)
	} else if err != nil {
		return nil, start.Errorf("this is not valid YAML: %v", err)
	}
	docs := slices.DeleteFunc(file.Docs, func(d *ast.DocumentNode) bool {
		return d.Body == nil || d.Body.Type() == ast.DirectiveType
	})
	if len(docs) == 0 {
		return nil, start.Errorf("the schema is empty; `bitlens schemas delta` prints one to start from")
	}
	if len(docs) > 1 {
		return nil, errorAt(docs[1].Body.GetToken(), "a second YAML document starts here; keep one schema in a file")
	}
	if root, err = (anchors{}).convert(docs[0].Body); err != nil {
		return nil, err
	}
	return root, nil
}

func syntaxError(text string, syntax yaml.Error) error {
	fix := "check the indentation, commas and brackets here and just above"
	if strings.Contains(text, "\n\t") {
		fix = "indent with spaces, not tabs"
	}
	return errorAt(syntax.GetToken(), "this is not valid YAML (%s); %s", syntax.GetMessage(), fix)
}

// anchors holds the values that aliases name. An alias shares its anchor's
// node, and only adds to the count of nodes.
type anchors map[string]*Node

func (a anchors) convert(from ast.Node) (*Node, error) {
	t := from.GetToken()
	n := &Node{Line: t.Position.Line, Column: t.Position.Column, Size: 1}
	switch from := from.(type) {
	case *ast.AnchorNode:
		value, err := a.convert(from.Value)
		a[from.Name.GetToken().Value] = value
		return value, err
	case *ast.AliasNode:
		name := from.Value.GetToken().Value
		if a[name] == nil {
			return nil, n.Errorf("*%s has no &%s before it", name, name)
		}
		return a[name], nil
	case *ast.MappingKeyNode:
		return a.convert(from.Value)
	case *ast.MappingNode:
		n.Kind, n.flow = Mapping, from.IsFlowStyle
		return n, a.convertPairs(n, from.Values)
	case *ast.MappingValueNode:
		n.Kind = Mapping
		return n, a.convertPairs(n, []*ast.MappingValueNode{from})
	case *ast.SequenceNode:
		n.Kind, n.flow = List, from.IsFlowStyle
		for _, value := range from.Values {
			item, err := a.child(n, value)
			if err != nil {
				return nil, err
			}
			n.Items = append(n.Items, item)
		}
	case *ast.NullNode:
		if t.Type == token.NullType {
			n.Kind, n.Text = Null, t.Value
		}
	case *ast.LiteralNode:
		n.Kind, n.Text = Scalar, strings.TrimSpace(from.Value.Value)
	default:
		n.Kind, n.Text = Scalar, t.Value
	}
	return n, nil
}

func (a anchors) child(parent *Node, from ast.Node) (*Node, error) {
	n, err := a.convert(from)
	if err != nil {
		return nil, err
	}
	parent.Size += n.Size
	parent.depth = max(parent.depth, n.depth+1)
	parent.aliases = parent.aliases || n.aliases || from.Type() == ast.AliasType
	if parent.Size > maxNodes {
		return nil, parent.Errorf("with its aliases expanded the schema is past the limit of %d values", maxNodes)
	}
	if parent.depth > maxNesting {
		return nil, parent.Errorf(tooDeep, maxNesting)
	}
	return n, nil
}

func (a anchors) convertPairs(n *Node, from []*ast.MappingValueNode) error {
	var bases []*Node
	seen := map[string]bool{}
	for _, p := range from {
		key, err := a.convert(p.Key)
		if err != nil {
			return err
		}
		value, err := a.child(n, p.Value)
		if err != nil {
			return err
		}
		if p.Key.IsMergeKey() {
			bases = append(append(bases, value), value.Items...)
		} else {
			n.Pairs, seen[key.Text] = append(n.Pairs, Pair{Key: key, Value: value}), true
		}
	}
	for _, base := range bases {
		for _, p := range base.Pairs {
			if !seen[p.Key.Text] {
				p.merged, seen[p.Key.Text] = true, true
				n.Pairs = append(n.Pairs, p)
			}
		}
	}
	return nil
}

// with returns a copy of a tree in which one scalar has another text, and what follows on its line has moved along.
func (n *Node) with(scalar *Node, text string) *Node {
	c := *n
	if n == scalar {
		c.Text = text
	} else if n.Line == scalar.Line && n.Column > scalar.Column {
		c.Column += len(text) - len(scalar.Text)
	}
	c.Items, c.Pairs = slices.Clone(n.Items), slices.Clone(n.Pairs)
	for i, item := range n.Items {
		c.Items[i] = item.with(scalar, text)
	}
	for i, p := range n.Pairs {
		c.Pairs[i].Key, c.Pairs[i].Value = p.Key.with(scalar, text), p.Value.with(scalar, text)
	}
	return &c
}

// RouteTo returns the keys and list indexes that lead to a node within n.
func (n *Node) RouteTo(target *Node) (route []string, ok bool) {
	if n == target {
		return nil, true
	}
	for i, item := range n.Items {
		if route, ok = item.RouteTo(target); ok {
			return slices.Insert(route, 0, strconv.Itoa(i)), true
		}
	}
	for _, p := range n.Pairs {
		if route, ok = p.Value.RouteTo(target); ok {
			return slices.Insert(route, 0, p.Key.Text), true
		}
	}
	return nil, false
}
