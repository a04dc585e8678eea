package track

import (
	"fmt"
	"io"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/internal/textfile"
)

const maxLineFileBytes = 256 << 20

// ReadLine reads one lap of a centre line from a table of numbers. By default lengths are in
// metres, with x to the east, y to the north and z up. These become the world's +X, -Z and +Y.
//
// With a header, columns are found only by name: x, y, z (or height or elevation), bank, and
// either right and left, width, or half_width. A name may state its unit, as in x_ft or
// "bank (deg)". Other columns are ignored. Without a header the columns are x, y, width; or
// x, y, right, left; or x, y, z, right, left.
func ReadLine(r io.Reader) (*Line, error) { return ReadLineWith(r, ReadOptions{}) }

// ReadLineWith is [ReadLine] for a file with another unit or up axis.
func ReadLineWith(r io.Reader, options ReadOptions) (*Line, error) {
	if err := options.validate(); err != nil {
		return nil, err
	}
	table, err := textfile.OpenTable(r, maxLineFileBytes, lineFields[:])
	if err != nil {
		return nil, err
	}
	columns, err := findLineColumns(table, options)
	if err != nil {
		return nil, fmt.Errorf("line %d: %w", table.Line, err)
	}
	rows, err := table.ReadRows(columns.columns[:], MaxPoints)
	if err != nil {
		return nil, err
	}
	points := make([]Point, len(rows))
	for i, row := range rows {
		if points[i], err = columns.parsePoint(table, row); err != nil {
			return nil, err
		}
	}
	lap := newRecordedLap(points, rows)
	if options.Up == 0 && columns.up == ZUp {
		if err := lap.checkUpAxis(); err != nil {
			return nil, err
		}
	}
	if err := lap.checkSingleLoop(); err != nil {
		return nil, err
	}
	return NewLine(points)
}

func (c *lineColumns) parsePoint(table *textfile.Table, row textfile.Row) (Point, error) {
	var values [quantityCount]float64
	for quantity := range values {
		if !c.has(quantity) {
			continue
		}
		value, err := table.ParseNumber(row, quantity, lineFields[quantity].Label)
		if err != nil {
			return Point{}, err
		}
		values[quantity] = exact.Mul(value, c.scales[quantity])
	}
	point := Point{
		Position: c.up.toWorld(mgl64.Vec3{values[columnX], values[columnY], values[columnZ]}),
		Left:     values[columnLeft] + values[columnWidth], Right: values[columnRight] + values[columnWidth], Bank: values[columnBank],
	}
	if c.has(columnHeight) {
		point.Position[1] = values[columnHeight]
	}
	err := point.validate()
	if withoutBank := (Point{point.Position, point.Left, point.Right, 0}); err != nil && withoutBank.validate() == nil && c.columns[columnBank].Unit.Scale == 0 {
		err = fmt.Errorf("%w; if the column is in degrees, name it bank_deg", err)
	}
	if err != nil {
		return Point{}, fmt.Errorf("line %d: %w", row.Line, err)
	}
	return point, nil
}
