package schema

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"strconv"
	"strings"
)

// namePrefix goes before every name, so that Go's keywords parse as names too.
const namePrefix = "_"

// parseSyntax reads the expression language of schemas and filters. It is Go's,
// less the parts that would be misread: comments, octal and the arrow.
func parseSyntax(text string) (ast.Expr, error) {
	if len(text) > maxExprText {
		return nil, fmt.Errorf("it is past the limit of %d bytes for an expression", maxExprText)
	}
	var scan scanner.Scanner
	scan.Init(token.NewFileSet().AddFile("", -1, len(text)), []byte(text), nil, scanner.ScanComments)
	var words []string
	for {
		_, t, word := scan.Scan()
		switch {
		case t == token.EOF:
			return parseWords(words)
		case t == token.SEMICOLON && word == "\n":
			continue
		case t == token.COMMENT:
			return nil, errors.New("// would start a comment; divide with one /")
		case t == token.ASSIGN:
			return nil, errors.New("compare with ==, not =")
		case t == token.CHAR:
			return nil, errors.New("put text in double quotes")
		case t == token.INT && len(word) > 1 && word[0] == '0' && (word[1] <= '9' || word[1] == '_'):
			return nil, fmt.Errorf("%s could be decimal or octal; drop the leading zero", word)
		case t == token.IDENT || t.IsKeyword():
			word = namePrefix + word
		case t == token.ARROW:
			word = "< -"
		case t == token.DEC:
			word = "- -"
		case word == "":
			word = t.String()
		}
		words = append(words, word)
	}
}

func parseWords(words []string) (ast.Expr, error) {
	e, err := parser.ParseExpr(strings.Join(words, " "))
	if err != nil {
		return nil, errors.New("it is not a whole expression; write one such as kind == 2 && count > 0")
	}
	depth, deepest := 0, 0
	ast.Inspect(e, func(n ast.Node) bool {
		if depth++; n == nil {
			depth -= 2
		}
		deepest = max(deepest, depth)
		return true
	})
	if deepest > maxExprDepth {
		return nil, fmt.Errorf("it is past the depth limit of %d for an expression", maxExprDepth)
	}
	return e, nil
}

// dottedName returns the parts of a name such as header.count, or nil.
func dottedName(e ast.Expr) []string {
	switch e := e.(type) {
	case *ast.Ident:
		return []string{strings.TrimPrefix(e.Name, namePrefix)}
	case *ast.SelectorExpr:
		if outer := dottedName(e.X); outer != nil {
			return append(outer, dottedName(e.Sel)...)
		}
	}
	return nil
}

// stringLiteral returns the text of a quoted string.
func stringLiteral(e ast.Expr) (string, bool) {
	lit, ok := e.(*ast.BasicLit)
	if !ok || lit.Kind != token.STRING {
		return "", false
	}
	text, err := strconv.Unquote(lit.Value)
	return text, err == nil
}

var errOperand = errors.New("use only field names, numbers, brackets and operators")
