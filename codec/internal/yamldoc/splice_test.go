package yamldoc

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"testing"

	"bitlens/assets"
)

// scalarRoutes returns the way to each scalar that is a key's value.
func scalarRoutes(n *Node, route []string) (all [][]string) {
	for i, item := range n.Items {
		all = append(all, scalarRoutes(item, append(slices.Clip(route), strconv.Itoa(i)))...)
	}
	for _, p := range n.Pairs {
		inner := append(slices.Clip(route), p.Key.Text)
		if all = append(all, scalarRoutes(p.Value, inner)...); p.Value.Kind == Scalar {
			all = append(all, inner)
		}
	}
	return all
}

func TestAKeptTreeIsWhatParsingTheEditedTextGives(t *testing.T) {
	texts := []string{"{é: 1, a: &n 22, b: {c: *n}, d: 4}", "{é: 1, a: 22, b: [{c: word}], \"d\": 4} # why", "a: one\n  two\nb: 3 # why\nc: 4\n"}
	for _, name := range []string{"delta", "shooter", "kcp2k", "socketio"} {
		text, _ := assets.Preset(name)
		texts = append(texts, string(text))
	}
	rng, kept := rand.New(rand.NewPCG(1, 2)), 0
	values := []string{"7", "-12.5", "1e3", "0x1f", "true", "big", "1_000", "Null", "a + 1"}
	for _, text := range texts {
		original, _ := Read([]byte(text))
		root, err := original.Root()
		if err != nil {
			t.Fatal(err)
		}
		routes := scalarRoutes(root, nil)
		for range 20 {
			d, route, value := original, routes[rng.IntN(len(routes))], values[rng.IntN(len(values))]
			if d.Set(route[:len(route)-1], route[len(route)-1], value) != nil || d.root == nil {
				continue
			}
			kept++
			if parsed, err := parseYAML(d.text); !reflect.DeepEqual(parsed, d.root) {
				t.Fatalf("with %v set to %s, the kept tree differs (%v) from that of\n%s", route, value, err, d.text)
			}
		}
		if parsed, _ := parseYAML(text); !reflect.DeepEqual(parsed, root) {
			t.Errorf("an edit of a copy changed the tree of\n%s", text)
		}
	}
	if kept < 40 {
		t.Errorf("only %d edits kept their tree", kept)
	}
}
