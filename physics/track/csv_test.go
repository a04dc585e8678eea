package track_test

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/physics/track"
)

// formatEllipse returns 200 rows, each formatted from the x and y of a point on an ellipse.
func formatEllipse(rowFormat string) string { return formatCurve(rowFormat+"\n", 200, ellipse) }

// formatArc returns a header and rows 31 m apart along lapCount laps of a circle.
func formatArc(lapCount float64) string {
	return "x,y,width\n" + formatCurve("%g,%g,9\n", int(50*lapCount), func(angle float64) (x, y float64) {
		radius := 250 + angle/4 // A driver does not follow the same path twice.
		return radius * math.Cos(angle*lapCount), radius * math.Sin(angle*lapCount)
	})
}

func TestReadLineGivesSamePointsForEveryFileVariant(t *testing.T) {
	clean := formatEllipse("%g,%g,5.5,5.5")
	withDecimalCommas := func(s string) string { return strings.ReplaceAll(s, ".", ",") }
	expected := must.Get(readLine(clean)).Points()
	for name, file := range map[string]string{
		"header after #":            "# x_m,y_m,w_tr_right_m,w_tr_left_m\n" + clean,
		"BOM and title":             "\ufeffOval, 2nd draft\n\nX,Y,Right,Left\n" + clean,
		"title without header":      "Oval, 2nd draft\n" + clean,
		"prose without header":      "# x and y are in metres\n# x east, y north\n" + clean,
		"comment with three commas": "# Oval, second draft, flat, 2024\n" + clean,
		"metadata above header":     "Origin,45.6,9.2,0\ny,x,width\n" + formatEllipse("%[2]g,%[1]g,11"),
		"comment below header":      "y,x,width\n# x, y, width are in metres\n" + formatEllipse("%[2]g,%[1]g,11"),
		"header with spaces":        "# y x z width\n" + formatEllipse("%[2]g,%[1]g,0,11"),
		"semicolons and CRLF":       "sep=;\r\n" + formatEllipse("%g;%g;5.5;5.5\r"),
		"CR only":                   strings.ReplaceAll(clean, "\n", "\r"),
		"decimal commas":            withDecimalCommas(formatEllipse("%g;%g;5.5;5.5")),
		"quoted decimal commas":     withDecimalCommas(formatEllipse(`"%g","%g","5.5","5.5"`)),
		"spaces and exponents":      formatEllipse("%.8e, %.8e, 55e-1, 5.5"),
		"tabs and empty rows":       formatEllipse("%g\t%g\t5.5\t5.5\n\n\t\t\t\n# corner"),
		"spaces only":               formatEllipse("  %g  %g 5.5 5.5"),
		"spaces and units":          "x (m) y (m) width (m)\n" + formatEllipse("%g %g 11"),
		"empty first column":        formatEllipse(",%g,%g,11"),
		"total width":               formatEllipse("%g,%g,11"),
		"half width":                "x,y,HalfWidth\n" + formatEllipse("%g,%g,5.5"),
		"semi-width":                "x,y,semi_width\n" + formatEllipse("%g,%g,5.5"),
		"width divided by 2":        "x,y,width/2\n" + formatEllipse("%g,%g,5.5"),
		"bracketed letters":         "Easting (E),Northing (N),n_y,width\n" + formatEllipse("%g,%g,1,11"),
		"title overridden by names": "# Units: ft\nx_m,y_m,width\n" + formatEllipse("%g,%g,11"),
		"title with no length unit": "Units: metric\nValues in km/h\nx,y,width\n" + formatEllipse("%g,%g,11"),
		"heights":                   formatEllipse("%g,%g,0,5.5,5.5"),
		"qualified names":           "survey_x,survey_y,survey_z,paved width\n" + formatEllipse("%g,%g,0,11"),
		"reordered columns":         ",note,left,right,y,x\n" + formatEllipse(",ok,5.5,5.5,%[2]g,%[1]g,,"),
		"index column":              ",x,y,width\n" + formatEllipse("7,%g,%g,11"),
		"similar names":             "vel_x,x,y,accel_z,wall_height,kerb_width,width,r\n" + formatEllipse("1,%g,%g,2,3,4,11,5"),
		"units of other columns":    "lat,x,y,width,yaw_deg,distance_km\n" + formatEllipse("45,%g,%g,11,90,2"),
		"text in other columns":     "x,y,note,width\n" + formatEllipse("%g,%g,\"1,5 \"\"a\"\"\n# b\",11"),
		"stray quote":               "x,y,note,width\n" + formatEllipse(`%g,%g,5" kerb,11`),
		"# in first column":         "colour,x,y,width\n" + formatEllipse("#f00,%g,%g,11\n#comment\n# 1,2,3,4"),
		"other decimal mark":        "x;y;width;version\n" + strings.ReplaceAll(withDecimalCommas(formatEllipse("%g;%g;11;V")), "V", "1.5"),
	} {
		line, err := readLine(file)
		require.NoError(t, err, name)
		require.Equal(t, expected, line.Points(), name)
	}
}

func TestReadLineDropsPointsAtAndPastStart(t *testing.T) {
	clean := formatEllipse("%g,%g,5.5,5.5")
	expected := buildScenery(must.Get(readLine(clean))).Hash()
	for _, extraRows := range []string{"200,0,5.5,5.5\n", "200,0.02,5.5,5.5\n199.9,3.1,5.5,5.5\n"} {
		require.Equal(t, expected, buildScenery(must.Get(readLine(clean+extraRows))).Hash())
	}
}

func TestReadLineConvertsUnitsAndAxes(t *testing.T) {
	const degree = math.Pi / 180
	// In the first row, the two %g are 200 and 20.
	for _, c := range []struct {
		header, rowFormat string
		options           track.ReadOptions
		expected          track.Point
	}{
		{"x,y,altitude,right,left,bank", "%g,%g,3,4,5,0.1", track.ReadOptions{}, track.Point{Position: vec3{200, 3, -20}, Left: 5, Right: 4, Bank: 0.1}},
		{"x,y,Ele (ft),width_cm,Banking [°]", "%g,%g,10,800,0.5", track.ReadOptions{}, track.Point{Position: vec3{200, 3.048, -20}, Left: 4, Right: 4, Bank: 0.5 * degree}},
		{"x in feet,y in feet,width_in", "%g,%g,500", track.ReadOptions{}, track.Point{Position: vec3{60.96, 0, -6.096}, Left: 6.35, Right: 6.35}},
		{"x,y,width,bank\nyd,yd,m,deg", "%g,%g,8,9", track.ReadOptions{}, track.Point{Position: vec3{182.88, 0, -18.288}, Left: 4, Right: 4, Bank: 9 * degree}},
		{"x,y,width_m", "%g,%g,8", track.ReadOptions{Unit: track.Feet}, track.Point{Position: vec3{60.96, 0, -6.096}, Left: 4, Right: 4}},
		{"# Units: ft\nx,y,width_m", "%g,%g,8", track.ReadOptions{}, track.Point{Position: vec3{60.96, 0, -6.096}, Left: 4, Right: 4}},
		{"All values in feet,,\nx,y,width", "%g,%g,8", track.ReadOptions{Unit: track.Metres}, track.Point{Position: vec3{200, 0, -20}, Left: 4, Right: 4}},
		{"x,y,Elevation (m a.s.l.),width", "%g,%g,3,8", track.ReadOptions{}, track.Point{Position: vec3{200, 3, -20}, Left: 4, Right: 4}},
		{"px,py,pz,width", "%g,%g,3,8", track.ReadOptions{}, track.Point{Position: vec3{200, 3, -20}, Left: 4, Right: 4}},
		{"posx,posy,zpos,widthcm,bankdeg", "%g,%g,3,800,9", track.ReadOptions{}, track.Point{Position: vec3{200, 3, -20}, Left: 4, Right: 4, Bank: 9 * degree}},
		{"east,north,up,width", "%g,%g,3,8", track.ReadOptions{}, track.Point{Position: vec3{200, 3, -20}, Left: 4, Right: 4}},
		{"x,z,width", "%g,%g,8", track.ReadOptions{}, track.Point{Position: vec3{200, 0, 20}, Left: 4, Right: 4}},
		{"x,z,height,width", "%g,%g,3,8", track.ReadOptions{}, track.Point{Position: vec3{200, 3, 20}, Left: 4, Right: 4}},
		{"x,y,z,width", "%g,3,%g,8", track.ReadOptions{Up: track.YUp}, track.Point{Position: vec3{200, 3, 20}, Left: 4, Right: 4}},
		{"", "%g,%g,8", track.ReadOptions{Up: track.YUp}, track.Point{Position: vec3{200, 0, 20}, Left: 4, Right: 4}},
	} {
		file := c.header + "\n" + formatCurve(c.rowFormat+"\n", 200, func(angle float64) (x, y float64) { x, y = ellipse(angle); return x, y + 20 })
		line, err := track.ReadLineWith(strings.NewReader(file), c.options)
		require.NoError(t, err, c.header)
		toValues := func(p track.Point) []float64 { return append(p.Position[:], p.Left, p.Right, p.Bank) }
		require.InDeltaSlice(t, toValues(c.expected), toValues(line.Points()[0]), 1e-9, c.header)
	}
}

func TestReadLineErrorNamesCause(t *testing.T) {
	clean := formatEllipse("%g,%g,5.5,5.5")
	for _, c := range [][2]string{
		{`unknown unit "imperial"`, "Units: imperial\n" + clean},
		{`"x_px" has a unit that x cannot have`, "x_px,y_px,right,left\n" + clean},
		{"no rows of numbers", "hello\n"},
		{"no rows of numbers", "x,y,width\n"},
		{`line 201: y is "abc"`, clean + "1,abc,5,5\n"},
		{`line 201: x is "NaN"`, clean + "NaN,1,5,5\n"},
		{`line 2: x is "n/a"`, "x,y,right,left\nn/a,n/a,n/a,n/a\n" + clean},
		{"line 201: the left width is missing", clean + "200,-1,5\n"},
		{"line 201: the widths are -5", clean + "200,-1,-5,5\n"},
		{"line 201: the row has 5 cells", clean + "200,-1,5,5,5\n"},
		{"line 2: the row has 4 cells, but line 1 has 3", "x,y,width\n" + clean},
		{"decimal commas", strings.ReplaceAll(formatEllipse("%.1f,%.1f,5.5,5.5"), ".", ",")},
		{"decimal", formatEllipse("%g;%g;5,5;5,5")},
		{"has no width", "s_m;x_m;y_m;psi_rad\n" + formatEllipse("1;%g;%g;2")},
		{"has no width", "x,y,z,left\n" + clean},
		{"has no column x, no column y, no width", "a,b,c,d\n" + clean},
		{"has no column x", "# lon,lat,right,left\n" + clean},
		{"has no column x", "x_inner,y_inner,x_outer,y_outer\n" + clean},
		{"could both be x", "x,y,width,X\n" + clean},
		{`column "sensor_z" is ambiguous`, "x,y,width,sensor_z\n" + clean},
		{"a unit that x cannot have", "x_px,y_px,right,left\n" + clean},
		{"a unit that the banking cannot have", "x,y,width,bank (%)\n" + clean},
		{"save the file as UTF-8", "x,y,width,bank (\xb0)\n" + clean},
		{"name it bank_deg", "x,y,width,bank\n" + clean},
		{`column "width" has none`, "x_ft,y_ft,width\n" + formatEllipse("%g,%g,30")},
		{"state the file's up axis", "x,y,z,width\n" + formatEllipse("%g,4,%g,9")},
		{"state the file's up axis", formatEllipse("%g,4,%g,5,5")},
		{"line 101: the line is not a loop", "x,y,right,left\n" + strings.Split(clean, "-200,")[0]},
		{"not a loop", formatArc(0.3)},
		{"not a loop", formatArc(0.8)},
		{"keep only one lap", formatArc(1.1)},
		{"keep only one lap", formatArc(3)},
		{"keep only one lap", "200,-60,5,5\n215,-30,5,5\n" + clean + clean},
		{"lap is complete", strings.Join(slices.Delete(strings.Split(clean, "\n"), 50, 100), "\n")},
		{"3 or more different points", "0,0,5,5\n9,0,5,5\n"},
		{"in metres", "0,0,5,5\n0.1,0,5,5\n0,0.1,5,5\n"},
		{"reverses direction", "0,0,5,5\n100,0,5,5\n200,0,5,5\n100,0.1,5,5\n"},
		{"for a bridge", formatCurve("%g,%g,2,2\n", 100, func(a float64) (float64, float64) { x, y := figureOfEight(a); return x / 35, y / 35 })},
		{"the limit is 2000000 rows", strings.Repeat("1,1,9\n", track.MaxPoints+1)},
	} {
		_, err := readLine(c[1])
		require.ErrorContains(t, err, c[0], "%.60q", c[1])
	}
}

func TestReadLineAcceptsLongClosingStraight(t *testing.T) {
	// The outline of a D whose straight side is not drawn. Both ends point along that side.
	var file strings.Builder
	for degrees := 0.0; degrees <= 360; degrees += 20 {
		sin, cos := math.Sincos(degrees * math.Pi / 180)
		fmt.Fprintf(&file, "%.2f,%.2f,9\n", 150*math.Cos(degrees*math.Pi/360)+100*sin, 100-100*cos)
	}
	require.InDelta(t, 1150, must.Get(readLine(file.String())).Length(), 100)
}

func TestReadLineRejectsWideRowWithBoundedMemory(t *testing.T) {
	file := strings.Repeat("7;", 4<<20)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := readLine(file)
	runtime.ReadMemStats(&after)
	require.ErrorContains(t, err, "line 1 is longer than the limit")
	require.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(8*len(file)))
}

func TestNewLineRejectsManyStackedLaps(t *testing.T) {
	var points []track.Point
	for lap := must.Get(readLine(formatEllipse("%g,%g,9"))).Points(); len(points) < 60*len(lap); {
		points = append(points, lap...)
	}
	_, err := track.NewLine(points)
	require.ErrorContains(t, err, "too many times")
}
