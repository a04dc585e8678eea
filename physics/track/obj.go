package track

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/internal/textfile"
	"github.com/slipstream/slipstream/physics"
)

const (
	maxOBJBytes     = 2 << 30
	maxOBJLineBytes = 1 << 20
)

// ReadOBJ reads the faces of a Wavefront OBJ file with Y up. Lengths are in metres, unless
// a comment such as "# File units = inches" states another unit. Faces with fewer than three
// vertices are skipped. Each material becomes an entry of the mesh's Surfaces by
// [SurfaceNamed], and the caller may change them.
func ReadOBJ(r io.Reader) (physics.Mesh, error) { return ReadOBJWith(r, ReadOptions{}) }

// ReadOBJWith is [ReadOBJ] for a file with another unit or up axis.
func ReadOBJWith(r io.Reader, options ReadOptions) (physics.Mesh, error) {
	if err := options.validate(); err != nil {
		return physics.Mesh{}, err
	}
	p := objParser{options: options, unit: cmp.Or(options.Unit, Metres), materialIndices: map[string]int32{}, currentMaterial: -1}
	scanner := bufio.NewScanner(textfile.NewReader(r, maxOBJBytes))
	scanner.Buffer(nil, maxOBJLineBytes)
	scanner.Split(scanOBJLines)
	lineNumber := 0
	var err error
	for err == nil && scanner.Scan() {
		lineNumber++
		err = p.parseLine(scanner.Bytes())
	}
	if err == nil {
		if err = scanner.Err(); err != nil {
			lineNumber++
		} else {
			err = p.parseLine(nil) // Ends a statement that the last line continued.
		}
	}
	if err != nil {
		return physics.Mesh{}, fmt.Errorf("line %d: %w", lineNumber, err)
	}
	if len(p.mesh.Triangles) == 0 {
		return physics.Mesh{}, errors.New("the file has no faces with 3 or more vertices; export polygons, not curves or NURBS surfaces")
	}
	if p.unitFirstVertex == len(p.mesh.Vertices) {
		return physics.Mesh{}, fmt.Errorf("a comment states a unit after the last vertex; move it to the top, or %w", ErrUnitRequired)
	}
	return p.mesh, nil
}

// scanOBJLines is bufio.ScanLines, with errors that name the cause.
func scanOBJLines(data []byte, atEOF bool) (advance int, token []byte, err error) {
	switch line, _, _ := bytes.Cut(data, []byte("\n")); {
	case bytes.ContainsRune(bytes.TrimSpace(line), '\r'):
		return 0, nil, errors.New("the file has CR-only line endings; save it with LF or CRLF")
	case len(line) >= maxOBJLineBytes:
		return 0, nil, errOBJLineTooLong
	}
	return bufio.ScanLines(data, atEOF)
}

var errOBJLineTooLong = fmt.Errorf("the line is longer than the limit of %d MiB", maxOBJLineBytes>>20)

type objParser struct {
	options         ReadOptions
	unit            Unit // Of the vertices that follow.
	unitFirstVertex int  // The index of the first vertex in unit.
	mesh            physics.Mesh
	materialIndices map[string]int32
	currentMaterial int32 // Index into mesh.Surfaces, or -1 before the first material.
	statement       []byte
	tokens          [][]byte
	faceIndices     []int32
}

// parseLine appends line to the current statement, and parses that unless a backslash continues it.
func (p *objParser) parseLine(line []byte) error {
	line, comment, hasComment := bytes.Cut(line, []byte("#"))
	line, continues := bytes.CutSuffix(bytes.TrimSpace(line), []byte(`\`))
	if hasComment && len(line) == 0 && p.options.Unit == 0 {
		if err := p.parseUnitComment(comment); err != nil {
			return err
		}
	}
	if p.statement = append(append(p.statement, line...), ' '); len(p.statement) > maxOBJLineBytes {
		return errOBJLineTooLong
	}
	if continues {
		return nil
	}
	err := p.parseStatement(p.statement)
	p.statement = p.statement[:0]
	return err
}

func (p *objParser) parseUnitComment(comment []byte) error {
	unit, err := textfile.ParseUnitStatement(string(comment))
	if err != nil {
		return fmt.Errorf("%w; %w", err, ErrUnitRequired)
	}
	if unit.Scale != 0 && Unit(unit.Scale) != p.unit {
		p.unit, p.unitFirstVertex = Unit(unit.Scale), len(p.mesh.Vertices)
	}
	return nil
}

func (p *objParser) parseStatement(statement []byte) error {
	p.tokens = slices.AppendSeq(p.tokens[:0], bytes.FieldsSeq(statement))
	if len(p.tokens) == 0 {
		return nil
	}
	switch keyword, arguments := p.tokens[0], p.tokens[1:]; {
	case bytes.EqualFold(keyword, []byte("v")):
		return p.parseVertex(arguments)
	case bytes.EqualFold(keyword, []byte("f")):
		return p.parseFace(arguments)
	case bytes.EqualFold(keyword, []byte("usemtl")):
		p.selectMaterial(string(bytes.Join(arguments, []byte(" "))))
	}
	return nil // Normals, texture coordinates and groups do not affect collision.
}

func (p *objParser) selectMaterial(name string) {
	index, found := p.materialIndices[name]
	if !found {
		index = int32(len(p.mesh.Surfaces))
		p.materialIndices[name], p.mesh.Surfaces = index, append(p.mesh.Surfaces, SurfaceNamed(name))
	}
	p.currentMaterial = index
}

func (p *objParser) parseVertex(tokens [][]byte) error {
	if len(tokens) < 3 {
		return fmt.Errorf("a vertex needs 3 coordinates, and has %d", len(tokens))
	}
	if len(p.mesh.Vertices) == 3*physics.MaxTriangles {
		return fmt.Errorf("the limit is %d vertices", 3*physics.MaxTriangles)
	}
	var vertex mgl64.Vec3
	for axis, token := range tokens[:3] {
		if commaIndex := bytes.IndexByte(token, ','); commaIndex >= 0 { // Some exporters write the locale's decimal comma.
			token[commaIndex] = '.'
		}
		value, err := strconv.ParseFloat(string(token), 64)
		if err != nil || !exact.Finite(value) {
			return fmt.Errorf("coordinate %.40q is not a number", token)
		}
		if vertex[axis] = exact.Mul(value, float64(p.unit)); math.Abs(vertex[axis]) > physics.Reach {
			return fmt.Errorf("coordinate %.40q is more than %d m from the origin; move the mesh nearer, or %w", token, physics.Reach, ErrUnitRequired)
		}
	}
	p.mesh.Vertices = append(p.mesh.Vertices, p.options.Up.toWorld(vertex))
	return nil
}

func (p *objParser) parseFace(tokens [][]byte) error {
	if len(tokens) > maxFaceVertices {
		return fmt.Errorf("a face has %d vertices; the limit is %d", len(tokens), maxFaceVertices)
	}
	if len(p.mesh.Triangles)+len(tokens)-2 > physics.MaxTriangles {
		return fmt.Errorf("the limit is %d triangles", physics.MaxTriangles)
	}
	p.faceIndices = p.faceIndices[:0]
	for _, token := range tokens {
		token, _, _ = bytes.Cut(token, []byte("/"))
		index, err := strconv.Atoi(string(token))
		if index < 0 { // A negative index is relative to the last vertex.
			index += len(p.mesh.Vertices) + 1
		}
		if err != nil || index < 1 || index > len(p.mesh.Vertices) {
			return fmt.Errorf("vertex index %.40q is not one of the %d vertices defined so far", token, len(p.mesh.Vertices))
		}
		p.faceIndices = append(p.faceIndices, int32(index-1))
	}
	if len(p.faceIndices) < 3 {
		return nil // Some exporters write loose edges and points as faces.
	}
	if p.currentMaterial < 0 {
		p.selectMaterial(physics.Tarmac().Name)
	}
	triangulatePolygon(p.mesh.Vertices, p.faceIndices, func(triangle [3]int32) {
		p.mesh.Triangles = append(p.mesh.Triangles, physics.Triangle{Corners: triangle, Surface: p.currentMaterial})
	})
	return nil
}
