package main

import (
	"errors"
	"image/color"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// plot draws each case's speedup as a dot, with a line of dots for each workload.
func (r *report) plot(file string) error {
	var names []string
	var dots plotter.XYs
	var cases []*outcome
	for _, o := range slices.Backward(r.outcomes) {
		if math.IsNaN(o.speedup()) {
			continue
		}
		if !slices.Contains(names, o.workload.name) {
			names = append(names, o.workload.name)
		}
		dots = append(dots, plotter.XY{X: math.Log2(o.speedup()), Y: float64(len(names) - 1)})
		cases = append(cases, o)
	}
	if len(dots) == 0 {
		return errors.New("no case has a peer to plot against")
	}
	scatter, err := plotter.NewScatter(dots)
	if err != nil {
		return err
	}
	scatter.GlyphStyleFunc = func(i int) draw.GlyphStyle { return glyph(cases[i]) }

	p := plot.New()
	p.Title.Text = r.device
	p.X.Label.Text = "Weft's speed over the best peer's. Larger dots are larger inputs, and red ones are losses."
	p.X.Tick.Marker = plot.TickerFunc(powersOfTwo)
	p.NominalY(names...)
	top := float64(len(names)) - 0.5
	even := &plotter.Line{XYs: plotter.XYs{{Y: -0.5}, {Y: top}}, LineStyle: plotter.DefaultLineStyle}
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = color.Gray{Y: 210}, color.Gray{Y: 235}
	p.Add(grid, even, scatter)
	p.X.Min, p.X.Max = math.Floor(min(p.X.Min, -1)), math.Ceil(max(p.X.Max, 1))
	return p.Save(8*vg.Inch, vg.Inch+vg.Length(len(names))*vg.Inch/5, file)
}

func glyph(o *outcome) draw.GlyphStyle {
	shade := color.NRGBA{R: 0x1f, G: 0x6f, B: 0xb4, A: 0xa0}
	if o.speedup() < 1 {
		shade = color.NRGBA{R: 0xd6, G: 0x27, B: 0x28, A: 0xc0}
	}
	radius := 1 + math.Log2(float64(o.size.count()))/7
	return draw.GlyphStyle{Color: shade, Radius: vg.Points(radius), Shape: draw.CircleGlyph{}}
}

func powersOfTwo(low, high float64) (ticks []plot.Tick) {
	for power := math.Ceil(low); power <= high; power++ {
		ticks = append(ticks, plot.Tick{Value: power, Label: strconv.FormatFloat(math.Exp2(power), 'g', 4, 64) + "×"})
	}
	return ticks
}
