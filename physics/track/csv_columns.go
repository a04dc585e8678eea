package track

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/slipstream/slipstream/internal/textfile"
)

// The quantities that the columns of a centre-line file can hold.
const (
	columnX = iota
	columnY
	columnZ
	columnHeight
	columnRight
	columnLeft
	columnWidth
	columnBank
	quantityCount
)

var lineFields = newLineFields()

func newLineFields() [quantityCount]textfile.Field {
	const (
		x, y, z, height = "x east easting px ", "y north northing py ", "z pz ", "height elevation elev ele altitude alt hgt heights elevations up "
		right, left     = "right r ", "left l "
		width, bank     = "width w ", "bank banking "
		neutral         = "pos position coord coordinate centre center centreline centerline line ref world local track tr road " +
			"ground terrain surface gps total full half edge border boundary dist distance to angle " +
			"asl msl amsl above mean sea level smooth smoothed filtered "
		// These name the other channels of a telemetry log, and the other parts of a circuit.
		otherQuantities = "v vel velocity speed a acc accel acceleration g gyro force rot rotation q quat dir direction n norm normal " +
			"tangent delta diff gain slope error err std sigma accuracy wall barrier kerb curb grass runoff verge pit wheel tyre tire "
		vehicleSize = "car vehicle ride "
	)
	newField := func(label string, dimension textfile.Dimension, keywords, neutralWords, excludedWords string) textfile.Field {
		return textfile.Field{
			Label: label, Dimension: dimension, Keywords: strings.Fields(keywords),
			NeutralWords: strings.Fields(neutral + neutralWords), ExcludedWords: strings.Fields(otherQuantities + excludedWords),
		}
	}
	const edges = right + left + "inner outer "
	return [...]textfile.Field{
		columnX:      newField("x", textfile.Length, x, "", edges),
		columnY:      newField("y", textfile.Length, y, height, edges),
		columnZ:      newField("z", textfile.Length, z, height, edges),
		columnHeight: newField("the height", textfile.Length, height, "", edges+y+z+vehicleSize),
		columnRight:  newField("the right width", textfile.Length, right, width, x+y+z+height+bank+left),
		columnLeft:   newField("the left width", textfile.Length, left, width, x+y+z+height+bank+right),
		columnWidth:  newField("the width", textfile.Length, width, "", x+y+z+edges+vehicleSize),
		columnBank:   newField("the banking", textfile.Angle, bank, "", right+left),
	}
}

// lineColumns maps a table to the points of a centre line.
type lineColumns struct {
	columns [quantityCount]textfile.Column
	// scales convert each column to metres or radians, and the width to that of one side.
	scales [quantityCount]float64
	up     UpAxis
}

func (c *lineColumns) has(quantity int) bool { return c.columns[quantity].Found() }

func (c *lineColumns) ignore(quantities ...int) {
	for _, quantity := range quantities {
		c.columns[quantity] = textfile.Column{Index: -1}
	}
}

func findLineColumns(table *textfile.Table, options ReadOptions) (*lineColumns, error) {
	c := &lineColumns{up: options.Up}
	assign := c.assignByName
	if table.Header == nil {
		assign = c.assignByPosition
	}
	if err := assign(table); err != nil {
		return nil, err
	}
	// A title matters only if the position has no other source for its unit.
	if options.Unit == 0 && c.columns[columnX].Unit.Scale == 0 {
		statedUnit, err := table.FindStatedUnit()
		if err != nil {
			return nil, fmt.Errorf("%w; %w", err, ErrUnitRequired)
		}
		options.Unit = Unit(statedUnit.Scale)
	}
	return c, c.resolveScales(options.Unit)
}

func (c *lineColumns) assignByPosition(table *textfile.Table) error {
	c.up = cmp.Or(c.up, ZUp)
	horizontal := columnY
	if c.up == YUp {
		horizontal = columnZ
	}
	order := map[int][]int{
		3: {columnX, horizontal, columnWidth},
		4: {columnX, horizontal, columnRight, columnLeft},
		5: {columnX, columnY, columnZ, columnRight, columnLeft},
	}[table.ColumnCount]
	if order == nil {
		return fmt.Errorf("the table has %d columns and no header; add a header such as x,y,right,left%s", table.ColumnCount, table.DecimalCommaHint())
	}
	for quantity := range c.columns {
		c.columns[quantity].Index = slices.Index(order, quantity)
	}
	return nil
}

func (c *lineColumns) assignByName(table *textfile.Table) error {
	var errs [quantityCount]error
	for quantity, field := range lineFields {
		c.columns[quantity], errs[quantity] = table.FindColumn(field)
	}
	if c.up == 0 {
		if c.up = ZUp; !c.has(columnY) && c.has(columnZ) {
			c.up = YUp
		}
	}
	horizontal, vertical := columnY, columnZ
	if c.up == YUp {
		horizontal, vertical = columnZ, columnY
	}
	// Of two sources for one quantity, the one without qualifiers is used.
	isQualified := func(quantity int) bool { return len(c.columns[quantity].Qualifiers) > 0 }
	if c.has(columnHeight) && (!c.has(vertical) || isQualified(vertical) && !isQualified(columnHeight)) {
		c.ignore(vertical)
		vertical = columnHeight
	} else {
		c.ignore(columnHeight)
	}
	hasSides, sidesAreQualified := c.has(columnLeft) && c.has(columnRight), isQualified(columnLeft) || isQualified(columnRight)
	if !hasSides || sidesAreQualified && c.has(columnWidth) && !isQualified(columnWidth) {
		c.ignore(columnLeft, columnRight)
	} else {
		c.ignore(columnWidth)
	}

	for quantity, err := range errs {
		if err != nil && c.has(quantity) {
			return err
		}
	}
	var missing []string
	for _, quantity := range []int{columnX, horizontal} {
		if !c.has(quantity) {
			missing = append(missing, "no column "+lineFields[quantity].Label)
		}
	}
	if !c.has(columnWidth) && !c.has(columnLeft) {
		missing = append(missing, "no width")
	}
	if missing != nil {
		return fmt.Errorf("the header %.60q has %s; give the centre of the road as x and %s, and its size as width, half_width, or right and left",
			strings.Join(table.Header, ","), strings.Join(missing, ", "), lineFields[horizontal].Label)
	}
	// An optional column with an unknown word in its name could be data for the line or unrelated.
	for _, quantity := range []int{vertical, columnBank} {
		if column := c.columns[quantity]; isQualified(quantity) && !slices.Equal(column.Qualifiers, c.columns[columnX].Qualifiers) {
			keyword := lineFields[quantity].Keywords[0]
			return fmt.Errorf("column %.40q is ambiguous; rename it %s to use it, or to an unrelated name to ignore it", column.Name, keyword)
		}
	}
	return nil
}

// halfWidthPattern matches the name of a width that is measured from the centre to one edge.
var halfWidthPattern = regexp.MustCompile(`(?i)half|semi|(per|each|one)[ _-]?side|/ *2`)

func (c *lineColumns) resolveScales(defaultUnit Unit) error {
	x := c.columns[columnX]
	for quantity, column := range c.columns {
		switch {
		case !column.Found():
		case column.Unit.Scale != 0:
			c.scales[quantity] = column.Unit.Scale
		case quantity == columnBank:
			c.scales[quantity] = 1
		case defaultUnit == 0 && cmp.Or(x.Unit.Scale, 1) != 1:
			return fmt.Errorf("column %.40q has a unit and column %.40q has none; add one, as in %s_m, or %w",
				x.Name, column.Name, lineFields[quantity].Keywords[0], ErrUnitRequired)
		default:
			c.scales[quantity] = float64(cmp.Or(defaultUnit, Metres))
		}
	}
	if !halfWidthPattern.MatchString(c.columns[columnWidth].Name) {
		c.scales[columnWidth] /= 2
	}
	return nil
}
