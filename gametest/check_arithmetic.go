package gametest

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
)

// nondeterministicInstruction matches a line of the compiler's assembly listing that is a fused multiply-add,
// or a call to a function whose result differs between CPUs. Its groups are the source position, the
// fused instruction and the called function.
var nondeterministicInstruction = regexp.MustCompile(`\(([^()\n]+:\d+)\)\s+(?:(FN?M(?:ADD|SUB)[SD])\s|CALL\s+` +
	`(math\.(?i:(?:arch)?(?:a?(?:sin|cos|tan)|exp|log|pow\b|hypot|cbrt|erf|l?gamma|[jy][01n])\w*)|github\.com/go-gl/mathgl/mgl(?:32|64)\.\S+)\(SB\))`)

// deterministicMathglCall matches the mathgl functions that only add, subtract, compare or copy.
var deterministicMathglCall = regexp.MustCompile(`\.(Add|Sub|X|Y|Z|Elem|Conjugate|QuatIdent)$`)

// CheckArithmetic returns an error that lists each source line in packages whose floating-point result may
// differ between CPUs. packages are `go build` patterns. It compiles them for arm64, where Go emits the most
// fused multiply-adds, so the go command must be on PATH.
func CheckArithmetic(packages ...string) error {
	command := exec.Command("go", append([]string{"build", "-gcflags=-S", "-o", os.DevNull, "--"}, packages...)...)
	command.Env = append(os.Environ(), "GOOS=linux", "GOARCH=arm64", "CGO_ENABLED=0")
	output, err := command.CombinedOutput()
	listing := string(output)
	if err != nil {
		return fmt.Errorf("gametest: CheckArithmetic: no code was compiled for packages %q: go build: %w: %.500s", packages, err, listing)
	}
	if !strings.Contains(listing, "STEXT") {
		return fmt.Errorf("gametest: CheckArithmetic: no code was compiled for packages %q, which contain no functions: %.500s", packages, listing)
	}
	if findings := findNondeterministicLines(listing); len(findings) > 0 {
		return fmt.Errorf("gametest: CheckArithmetic: packages %q contain arithmetic that is not exact:\n%s", packages, strings.Join(findings, "\n"))
	}
	return nil
}

// findNondeterministicLines returns a message for each nondeterministic instruction in an assembly
// listing, sorted and without duplicates.
func findNondeterministicLines(listing string) (findings []string) {
	for line := range strings.Lines(listing) {
		if !strings.Contains(line, "\tFM") && !strings.Contains(line, "\tFNM") && !strings.Contains(line, "\tCALL\t") {
			continue // This prefilter is much faster than the regular expression.
		}
		groups := nondeterministicInstruction.FindStringSubmatch(line)
		if groups == nil {
			continue
		}
		switch position, fusedInstruction, callee := groups[1], groups[2], groups[3]; {
		case fusedInstruction != "":
			findings = append(findings, position+": a product is fused with a sum (fused multiply-add); use exact.Mul")
		case !deterministicMathglCall.MatchString(callee):
			findings = append(findings, position+": "+callee+" differs between CPUs; use package exact")
		}
	}
	slices.Sort(findings)
	return slices.Compact(findings)
}
