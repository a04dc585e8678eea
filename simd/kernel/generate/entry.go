package generate

import (
	"fmt"
	"go/token"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/slipstream/slipstream/simd/kernel"
	"github.com/slipstream/slipstream/simd/kernel/internal/ir"
)

// maxLanesPerCall bounds the time spent in one assembly call, which the Go scheduler cannot
// preempt.
const maxLanesPerCall = 1024

const mathImport = "github.com/go-gl/mathgl/mgl32"

// entryGenerator generates the typed entry points that a game calls, and the scalar structs
// that they take.
type entryGenerator struct {
	imports      map[string]string // package names by import path
	structs      map[string]reflect.Type
	declarations map[string]bool
	err          error
}

func generateEntryFile(packageName string, programs []*ir.Program) (string, error) {
	g := entryGenerator{imports: map[string]string{}, structs: map[string]reflect.Type{}, declarations: map[string]bool{}}
	var functions strings.Builder
	for _, p := range programs {
		functions.WriteString(g.generateEntryPoint(p))
	}
	var out strings.Builder
	fmt.Fprintf(&out, "// Package %s holds compiled kernels.\npackage %[1]s\n\nimport (\n\"unsafe\"\n\n", packageName)
	for _, path := range slices.Sorted(maps.Keys(g.imports)) {
		fmt.Fprintf(&out, "%s %q\n", g.imports[path], path)
	}
	out.WriteString(")\n\n" + strings.Join(slices.Sorted(maps.Keys(g.declarations)), "\n") + functions.String())
	return out.String(), g.err
}

func (g *entryGenerator) generateEntryPoint(p *ir.Program) string {
	var params, boundsChecks, pointers, limits []string
	for i, param := range p.Params {
		name := fmt.Sprintf("p%d", i)
		if param.Type != nil {
			name = fmt.Sprintf("%s%d", strings.ToLower(param.Type.Name()), i)
		}
		var typeName, pointer string
		switch param.Kind {
		case ir.BlockParam:
			typeName, pointer = "[]"+g.declareBlockType(param), "&"+name+"[start>>4]"
			boundsChecks = append(boundsChecks, fmt.Sprintf("_ = %s[(lanes-1)>>4]", name))
		case ir.UniformParam:
			typeName, pointer = "*"+g.declareScalarType(param.Type), name
		case ir.RowsParam:
			typeName, pointer = "[]"+g.declareRowType(param.Type), "&"+name+"[start]"
			boundsChecks = append(boundsChecks, fmt.Sprintf("_ = %s[(lanes-1)|15]", name))
		case ir.TableParam:
			typeName, pointer = "[]"+g.declareRowType(param.Type), "&"+name+"[0]"
			limits = append(limits, fmt.Sprintf("min(len(%s), (1<<31-1)/%d)-1", name, param.WordCount))
		case ir.WordsParam:
			typeName, pointer = "[]float32", "&"+name+"[0]"
			boundsChecks = append(boundsChecks, fmt.Sprintf("_ = %s[3]", name))
			limits = append(limits, fmt.Sprintf("min(len(%s), 1<<31-1)-4", name))
		}
		params = append(params, name+" "+typeName)
		pointers = append(pointers, "unsafe.Pointer("+pointer+")")
	}
	return fmt.Sprintf(`
// %[1]s runs the kernel on lanes [0, lanes). It may also process the remaining lanes
// of the last block.
func %[1]s(lanes int, %[2]s) {
	for start := 0; start < lanes; start += %[3]d {
		%[4]s
		%[5]s(min(lanes-start, %[3]d), %[6]s)
	}
}
`, p.Name, strings.Join(params, ", "), maxLanesPerCall, strings.Join(boundsChecks, "\n"), formatSymbol(p, ""), strings.Join(append(pointers, limits...), ", "))
}

// addImport imports path and returns its package name, made unique with trailing underscores.
func (g *entryGenerator) addImport(path, name string) string {
	if _, exists := g.imports[path]; !exists {
		for slices.Contains(slices.Collect(maps.Values(g.imports)), name) {
			name += "_"
		}
		g.imports[path] = name
	}
	return g.imports[path]
}

func (g *entryGenerator) validateTypeName(t reflect.Type) {
	if !token.IsIdentifier(t.Name()) || !token.IsExported(t.Name()) || t.PkgPath() == "main" {
		g.err = fmt.Errorf("kernel parameter type %s must be named, exported, and declared outside package main", t)
	}
}

// declareBlockType returns the qualified name of a block type. It also declares a static
// assertion of the type's size, which fails the build if the generated code is stale.
func (g *entryGenerator) declareBlockType(param ir.Param) string {
	g.validateTypeName(param.Type)
	packageName, _, _ := strings.Cut(param.Type.String(), ".")
	name := g.addImport(param.Type.PkgPath(), packageName) + "." + param.Type.Name()
	g.declarations[fmt.Sprintf("var _ [%d]byte = [unsafe.Sizeof(%s{})]byte{} // If this fails to compile, run go generate.\n", 4*param.WordCount, name)] = true
	return name
}

// declareRowType declares the scalar form of t, padded to a multiple of 128 bits, and returns
// its name.
func (g *entryGenerator) declareRowType(t reflect.Type) string {
	if t.Kind() != reflect.Struct || t.PkgPath() == reflect.TypeFor[kernel.Float]().PkgPath() {
		g.err = fmt.Errorf("the record type of a Table or Rows must be a struct declared outside package kernel, not %s", t)
		return "struct{}"
	}
	return g.declareStruct(t, t.Name()+"Row", -len(ir.FlattenType(t))&3)
}

// declareScalarType returns the name of the scalar form of t, in which each lane type is
// replaced by its element type. It declares any struct that the form needs.
func (g *entryGenerator) declareScalarType(t reflect.Type) string {
	switch t {
	case reflect.TypeFor[kernel.Float]():
		return "float32"
	case reflect.TypeFor[kernel.Int]():
		return "int32"
	case reflect.TypeFor[kernel.Mask]():
		return "uint32"
	case reflect.TypeFor[kernel.IntVec3]():
		return "[3]int32"
	case reflect.TypeFor[kernel.Vec3]():
		return g.addImport(mathImport, "mgl32") + ".Vec3"
	case reflect.TypeFor[kernel.Quat]():
		return g.addImport(mathImport, "mgl32") + ".Quat"
	}
	if t.Kind() == reflect.Array {
		return fmt.Sprintf("[%d]%s", t.Len(), g.declareScalarType(t.Elem()))
	}
	return g.declareStruct(t, t.Name(), 0)
}

func (g *entryGenerator) declareStruct(t reflect.Type, name string, paddingWords int) string {
	g.validateTypeName(t)
	if other, exists := g.structs[name]; exists {
		if other != t {
			g.err = fmt.Errorf("types %s and %s would both be compiled to %s; rename one", other, t, name)
		}
		return name
	}
	g.structs[name] = t
	var fields strings.Builder
	for field := range t.Fields() {
		fmt.Fprintf(&fields, "%s %s\n", field.Name, g.declareScalarType(field.Type))
	}
	if paddingWords > 0 {
		fmt.Fprintf(&fields, "_ [%d]int32\n", paddingWords)
	}
	g.declarations[fmt.Sprintf("// %s is the scalar form of %s.\ntype %[1]s struct {\n%[3]s}\n", name, t, fields.String())] = true
	return name
}
