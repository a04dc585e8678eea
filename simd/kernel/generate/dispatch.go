package generate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/slipstream/slipstream/simd/kernel/internal/ir"
	"github.com/slipstream/slipstream/simd/kernel/internal/portable"
)

const simdImport = "github.com/slipstream/slipstream/simd"

// formatSignature returns the parameter list that every implementation of p has, and the
// argument list that forwards those parameters.
func formatSignature(p *ir.Program) (params, args string) {
	var pointers, limits []string
	for i, param := range p.Params {
		pointers = append(pointers, fmt.Sprintf("p%d", i))
		if param.IsIndexed() {
			limits = append(limits, fmt.Sprintf("limit%d", i))
		}
	}
	params = "lanes int, " + strings.Join(pointers, ", ") + " unsafe.Pointer"
	if len(limits) > 0 {
		params += ", " + strings.Join(limits, ", ") + " int"
	}
	return params, "lanes, " + strings.Join(append(pointers, limits...), ", ")
}

// formatDispatchCondition returns the Go expression that selects the implementation of p for
// instructionSet.
func formatDispatchCondition(p *ir.Program, instructionSet string) string {
	readsTable := slices.ContainsFunc(p.Params, func(param ir.Param) bool { return param.Kind == ir.TableParam })
	switch {
	case readsTable && instructionSet == "AVX512": // For 8 lanes or fewer AVX2 is faster: it gathers half as many records.
		return "simd.Active() == simd.AVX512 && lanes > 8"
	case readsTable && instructionSet == "AVX2":
		return "simd.Active() >= simd.AVX2"
	}
	return "simd.Active() == simd." + instructionSet
}

// generateDispatchFile returns a Go file with one function per program, which calls the
// implementation for the active instruction set or else the portable one.
func generateDispatchFile(packageName, buildConstraint string, programs []*ir.Program, instructionSets ...string) string {
	var out strings.Builder
	fmt.Fprintf(&out, "//go:build %s\n\npackage %s\n\nimport \"unsafe\"\n", buildConstraint, packageName)
	if len(instructionSets) > 0 {
		fmt.Fprintf(&out, "import %q\n", simdImport)
	}
	for _, p := range programs {
		params, args := formatSignature(p)
		fmt.Fprintf(&out, "\nfunc %s(%s) {\nswitch {\n", formatSymbol(p, ""), params)
		for _, instructionSet := range instructionSets {
			fmt.Fprintf(&out, "case %s:\n%s(%s)\n", formatDispatchCondition(p, instructionSet), formatSymbol(p, instructionSet), args)
		}
		fmt.Fprintf(&out, "default:\n%s(%s)\n}\n}\n", formatSymbol(p, "Portable"), args)
		for _, instructionSet := range instructionSets {
			fmt.Fprintf(&out, "\n//go:noescape\nfunc %s(%s)\n", formatSymbol(p, instructionSet), params)
		}
	}
	return out.String()
}

func generatePortableFile(packageName string, programs []*ir.Program) string {
	var out strings.Builder
	fmt.Fprintf(&out, "package %s\n\nimport (\n\"math\"\n\"unsafe\"\n)\n\nvar _ = math.Sqrt\n", packageName)
	for _, p := range programs {
		params, _ := formatSignature(p)
		// The entry point has already checked the bounds, so pointer and race instrumentation is
		// disabled, as it is for the assembly implementations.
		fmt.Fprintf(&out, "\n//go:nocheckptr\n//go:norace\nfunc %s(%s) {\n%s}\n", formatSymbol(p, "Portable"), params, portable.GenerateBody(p))
	}
	return out.String()
}
