package vehicles

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/slipstream/slipstream/internal/textfile"
)

// maxTuningKeys is several times the number of keys in a complete file.
const maxTuningKeys = 1000

// torqueKey is the path of the only array of tables.
const torqueKey = "engine.torque"

// tuningKeys has the dotted path of every valid key and table.
var tuningKeys = listKeys(reflect.TypeFor[tuningFile](), "")

func listKeys(t reflect.Type, prefix string) (keys []string) {
	if t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct {
		return nil
	}
	for field := range t.Fields() {
		childPrefix := prefix
		if name, _, _ := strings.Cut(field.Tag.Get("toml"), ","); name != "" {
			keys, childPrefix = append(keys, prefix+name), prefix+name+"."
		}
		keys = append(keys, listKeys(field.Type, childPrefix)...)
	}
	return keys
}

// checkTuningKeys returns an error for the first key that is unknown or repeated, or for an
// unsupported format. It runs before the decoder, whose time is quadratic in the number of keys,
// and leaves syntax errors to the decoder.
func checkTuningKeys(content []byte) error {
	checker := keyChecker{spellings: map[string]string{}}
	checker.parser.Reset(content)
	var tablePath string
	for checker.parser.NextExpression() {
		var err error
		if expression := checker.parser.Expression(); expression.Kind == unstable.KeyValue {
			err = checker.checkValue(expression, tablePath)
		} else {
			tablePath, err = checker.checkKey(expression, "")
			checker.beginTable(tablePath)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

type keyChecker struct {
	parser   unstable.Parser
	keyCount int
	// spellings maps each lower-case path to its first spelling. The decoder ignores letter
	// case, so a second spelling would silently overwrite the first.
	spellings map[string]string
}

// beginTable lets each torque point spell its keys independently of the previous point.
func (c *keyChecker) beginTable(path string) {
	if strings.EqualFold(path, torqueKey) {
		maps.DeleteFunc(c.spellings, func(key, _ string) bool { return strings.HasPrefix(key, torqueKey+".") })
	}
}

// checkKey checks the dotted key of node, inside the table at path, and returns its full path.
func (c *keyChecker) checkKey(node *unstable.Node, path string) (string, error) {
	for parts := node.Key(); parts.Next(); {
		name := string(parts.Node().Data)
		if name == "" || strings.Contains(name, ".") {
			name = "'" + name + "'" // A quoted key is one name, not a path.
		}
		path = strings.TrimPrefix(path+"."+name, ".")
		key := strings.ToLower(path)
		var err error
		switch c.keyCount++; {
		case !slices.Contains(tuningKeys, key):
			err = fmt.Errorf("unknown key %.80q; the nearest is %s", path, textfile.FindNearest(key[:min(len(key), 80)], tuningKeys))
		case c.keyCount > maxTuningKeys:
			err = fmt.Errorf("the file has more than %d keys", maxTuningKeys)
		case c.spellings[key] != "" && c.spellings[key] != path && node.Kind == unstable.KeyValue && parts.IsLast():
			err = fmt.Errorf("key %s is already defined as %s", path, c.spellings[key])
		}
		if err != nil {
			return "", fmt.Errorf("line %d: %w", c.parser.Shape(parts.Node().Raw).Start.Line, err)
		}
		c.spellings[key] = path
	}
	return path, nil
}

// checkValue checks every key in node, which is inside the table at path.
func (c *keyChecker) checkValue(node *unstable.Node, path string) error {
	if node.Kind == unstable.KeyValue {
		keyPath, err := c.checkKey(node, path)
		if err != nil {
			return err
		}
		return c.checkValue(node.Value(), keyPath)
	}
	if node.Kind == unstable.Integer && strings.EqualFold(path, "format") {
		if format, err := strconv.ParseInt(string(node.Data), 0, 64); err != nil || format != tuningFormat {
			return fmt.Errorf("format is %.20s; this release reads format %d", node.Data, tuningFormat)
		}
	}
	if node.Kind == unstable.InlineTable {
		c.beginTable(path)
	}
	for children := node.Children(); children.Next(); {
		if node.Kind == unstable.Array && children.Node().Kind != unstable.InlineTable && strings.EqualFold(path, torqueKey) {
			return fmt.Errorf("each point of %s must be a table, as in { rpm = 3000, nm = 250 }", torqueKey)
		}
		if err := c.checkValue(children.Node(), path); err != nil {
			return err
		}
	}
	return nil
}
