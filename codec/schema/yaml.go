package schema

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

// A node is a YAML value with its position. Scalars stay text, because the
// library's own conversions silently take 1e-3 for a string and 12.7 for 12.
type node struct {
	kind         nodeKind
	text         string
	items        []*node
	pairs        []pair
	line, column int
	flow         bool // written in braces or brackets
	size         int  // nodes within it, with aliases expanded
	depth        int
}

type nodeKind uint8

const (
	emptyNode nodeKind = iota // nothing after the colon
	nullNode                  // ~ or null, which unsets a key
	scalarNode
	listNode
	mappingNode
)

type pair struct {
	key, value *node
	merged     bool // it came through <<
}

// get returns the value of a mapping's key, or nil.
func (n *node) get(key string) *node {
	for _, p := range n.pairs {
		if p.key.text == key && p.value.kind != nullNode {
			return p.value
		}
	}
	return nil
}

// follow goes down by keys and list indexes.
func (n *node) follow(route []string) *node {
	for _, step := range route {
		if n == nil {
			break
		}
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(n.items) {
			n = n.items[i]
		} else {
			n = n.get(step)
		}
	}
	return n
}

// parseYAML reads text that has only line feeds and no byte order mark.
func parseYAML(text string) (root *node, err error) {
	defer func() {
		if recover() != nil { // the library panics on some malformed input
			root, err = nil, errorAt(1, "this is not valid YAML")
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
		return nil, errorAt(1, "this is not valid YAML: %v", err)
	}
	docs := slices.DeleteFunc(file.Docs, func(d *ast.DocumentNode) bool {
		return d.Body == nil || d.Body.Type() == ast.DirectiveType
	})
	if len(docs) == 0 {
		return nil, errorAt(1, "the schema is empty; `bitlens schemas delta` prints one to start from")
	}
	if len(docs) > 1 {
		return nil, errorAt(docs[1].Body.GetToken().Position.Line, "a second YAML document starts here; keep one schema in a file")
	}
	return anchors{}.convert(docs[0].Body)
}

func syntaxError(text string, syntax yaml.Error) error {
	line, fix := syntax.GetToken().Position.Line, "check the indentation, commas and brackets here and just above"
	if strings.Contains(text, "\n\t") {
		fix = "indent with spaces, not tabs"
	}
	return errorAt(line, "this is not valid YAML (%s); %s", syntax.GetMessage(), fix)
}

// anchors holds the values that aliases name. An alias shares its anchor's
// node, and only adds to the count of nodes.
type anchors map[string]*node

func (a anchors) convert(from ast.Node) (*node, error) {
	t := from.GetToken()
	n := &node{line: t.Position.Line, column: t.Position.Column, size: 1}
	switch from := from.(type) {
	case *ast.AnchorNode:
		value, err := a.convert(from.Value)
		a[from.Name.GetToken().Value] = value
		return value, err
	case *ast.AliasNode:
		name := from.Value.GetToken().Value
		if a[name] == nil {
			return nil, errorAt(n.line, "*%s has no &%s before it", name, name)
		}
		return a[name], nil
	case *ast.MappingKeyNode:
		return a.convert(from.Value)
	case *ast.MappingNode:
		n.kind, n.flow = mappingNode, from.IsFlowStyle
		return n, a.convertPairs(n, from.Values)
	case *ast.MappingValueNode:
		n.kind = mappingNode
		return n, a.convertPairs(n, []*ast.MappingValueNode{from})
	case *ast.SequenceNode:
		n.kind, n.flow = listNode, from.IsFlowStyle
		for _, value := range from.Values {
			item, err := a.child(n, value)
			if err != nil {
				return nil, err
			}
			n.items = append(n.items, item)
		}
	case *ast.NullNode:
		if t.Type == token.NullType {
			n.kind, n.text = nullNode, t.Value
		}
	case *ast.LiteralNode:
		n.kind, n.text = scalarNode, strings.TrimSpace(from.Value.Value)
	default:
		n.kind, n.text = scalarNode, t.Value
	}
	return n, nil
}

func (a anchors) child(parent *node, from ast.Node) (*node, error) {
	n, err := a.convert(from)
	if err != nil {
		return nil, err
	}
	parent.size += n.size
	parent.depth = max(parent.depth, n.depth+1)
	if parent.size > maxNodes {
		return nil, errorAt(parent.line, "with its aliases expanded the schema is past the limit of %d values", maxNodes)
	}
	if parent.depth > maxNesting {
		return nil, nestingError(parent.line)
	}
	return n, nil
}

func (a anchors) convertPairs(n *node, from []*ast.MappingValueNode) error {
	var bases []*node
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
			bases = append(append(bases, value), value.items...)
		} else {
			n.pairs, seen[key.text] = append(n.pairs, pair{key: key, value: value}), true
		}
	}
	for _, base := range bases {
		for _, p := range base.pairs {
			if !seen[p.key.text] {
				p.merged, seen[p.key.text] = true, true
				n.pairs = append(n.pairs, p)
			}
		}
	}
	return nil
}
