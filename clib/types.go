package clib

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/slipstream/slipstream/internal/codec/fields"
)

// cType is an input, state or effect type that the generated headers declare.
type cType struct {
	owner  string // the name of the kind or effect
	role   string // "input", "state" or "effect"
	index  int    // in Game.Kinds or Game.Effects
	goType reflect.Type
	fields []fields.Field
}

// nameWords returns the lower-case words of the type's generated name.
func (t cType) nameWords() []string { return append(splitWords(t.owner), t.role) }

var wordSeparator = regexp.MustCompile(`[^a-z0-9]+`)

func splitWords(name string) []string {
	return strings.Fields(wordSeparator.ReplaceAllString(strings.ToLower(name), " "))
}

func toPascalCase(splitWords []string) (name string) {
	for _, word := range splitWords {
		name += strings.ToUpper(word[:1]) + word[1:]
	}
	return name
}

func (g *Game) listCTypes() (types []cType, err error) {
	if g.Load == nil || !regexp.MustCompile(`^[a-z][a-z0-9_]*$`).MatchString(g.Name) {
		return nil, fmt.Errorf("clib: Game.Load must be set, and Game.Name %q must be a lower-case letter followed by lower-case letters, digits and underscores", g.Name)
	}
	if slices.ContainsFunc(g.Kinds, func(k Kind) bool { return k.bind == nil }) || slices.ContainsFunc(g.Effects, func(e Effect) bool { return e.bind == nil }) {
		return nil, errors.New("clib: Game.Kinds or Game.Effects has a zero element; create each with KindOf or EffectOf")
	}
	usedNames := map[string]bool{}
	add := func(owner, role string, index int, goType reflect.Type) {
		list, fieldsErr := fields.Flatten(goType, 0)
		t := cType{owner, role, index, goType, list}
		if name := toPascalCase(t.nameWords()); usedNames[name] || len(t.nameWords()) == 1 || !unicode.IsLetter(rune(name[0])) {
			fieldsErr = fmt.Errorf("clib: the name %q gives the same C identifier as another, or does not start with a letter", owner)
		}
		usedNames[toPascalCase(t.nameWords())], types, err = true, append(types, t), cmp.Or(err, fieldsErr)
	}
	for i, kind := range g.Kinds {
		add(kind.name, "input", i, kind.input)
		add(kind.name, "state", i, kind.state)
	}
	for i, effect := range g.Effects {
		add(effect.name, "effect", i, effect.value)
	}
	return types, err
}

// computeLayoutChecksum returns the constant with which slipstream_create detects a stale header.
// Compiled programs hold it, so it must change only when a memory layout does.
func computeLayoutChecksum(types []cType) uint32 {
	sum := crc32.NewIEEE()
	const version = 1               // of slipstream.h
	_, _ = fmt.Fprint(sum, version) // Writing to a hash cannot fail.
	for _, t := range types {
		for _, f := range t.fields {
			_, _ = fmt.Fprint(sum, t.nameWords(), t.index, f.Name, f.Class, f.Offset, f.Size)
		}
	}
	return sum.Sum32()
}

// scalarTypeNames maps each scalar kind to its type in C and in C#.
var scalarTypeNames = map[reflect.Kind][2]string{
	reflect.Bool: {"uint8_t", "byte"}, reflect.Float32: {"float", "float"}, reflect.Float64: {"double", "double"},
	reflect.Int8: {"int8_t", "sbyte"}, reflect.Int16: {"int16_t", "short"}, reflect.Int32: {"int32_t", "int"}, reflect.Int64: {"int64_t", "long"},
	reflect.Uint8: {"uint8_t", "byte"}, reflect.Uint16: {"uint16_t", "ushort"}, reflect.Uint32: {"uint32_t", "uint"}, reflect.Uint64: {"uint64_t", "ulong"},
	reflect.Int: {"int64_t", "long"}, reflect.Uint: {"uint64_t", "ulong"}, // The library supports only 64-bit platforms.
}

// memberName returns an exported name unchanged. Any other name gets its field index as a suffix,
// so that it cannot collide with a keyword or another blank field.
func memberName(member reflect.StructField) string {
	if member.IsExported() {
		return member.Name
	}
	return fmt.Sprintf("%s_%d", strings.TrimLeft(member.Name, "_"), member.Index[0])
}

// formatCDeclaration returns the C declaration of name with type t. It omits zero-size members,
// and adds explicit padding where the Go layout would otherwise differ.
func formatCDeclaration(t reflect.Type, name, indent string) string {
	switch t.Kind() {
	case reflect.Array:
		return formatCDeclaration(t.Elem(), fmt.Sprintf("%s[%d]", name, t.Len()), indent)
	case reflect.Struct:
		var members strings.Builder
		var end uintptr
		writePadding := func(offset, align uintptr) {
			if offset-end >= align {
				fmt.Fprintf(&members, "%s  uint8_t padding_at_%d[%d];\n", indent, end, offset-end)
			}
		}
		for member := range t.Fields() {
			if member.Type.Size() > 0 {
				writePadding(member.Offset, uintptr(member.Type.Align()))
				fmt.Fprintf(&members, "%s  %s;\n", indent, formatCDeclaration(member.Type, memberName(member), indent+"  "))
				end = member.Offset + member.Type.Size()
			}
		}
		writePadding(t.Size(), largestAlignment(t))
		return "struct {\n" + members.String() + indent + "} " + name
	default:
		return scalarTypeNames[t.Kind()][0] + " " + name
	}
}

// largestAlignment returns the alignment of struct t in C, where its zero-size members are omitted.
func largestAlignment(t reflect.Type) (align uintptr) {
	for member := range t.Fields() {
		if member.Type.Size() > 0 {
			align = max(align, uintptr(member.Type.Align()))
		}
	}
	return align
}

// formatCSharpMembers returns a declaration for each scalar in t. Arrays and structs are flattened,
// because inline arrays in C# need unsafe code.
func formatCSharpMembers(t reflect.Type, name string, offset uintptr) (members []string) {
	qualify := func(part string) string {
		if name == "" {
			return part
		}
		return name + "_" + part
	}
	switch t.Kind() {
	case reflect.Array:
		for i := range t.Len() {
			members = append(members, formatCSharpMembers(t.Elem(), fmt.Sprintf("%s_%d", cmp.Or(name, "Value"), i), offset+uintptr(i)*t.Elem().Size())...)
		}
	case reflect.Struct:
		for member := range t.Fields() {
			members = append(members, formatCSharpMembers(member.Type, qualify(memberName(member)), offset+member.Offset)...)
		}
	default:
		members = []string{fmt.Sprintf("[FieldOffset(%d)] public %s %s;", offset, scalarTypeNames[t.Kind()][1], cmp.Or(name, "Value"))}
	}
	return members
}
