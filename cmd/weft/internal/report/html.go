package report

import (
	_ "embed"
	"html/template"
	"io"
)

//go:embed page.html
var pageTemplate string

type page struct {
	Heading, Verdict string
	Summaries        []table
	Sides            []pageSide
	Kernels          []Kernel // of the plan whose cuts are explained
	Span             Microseconds
}

type pageSide struct {
	side
	Diagram *diagram
	Table   table
	Tracks  [][]Timing // by stream
}

// WriteHTML writes one page that needs no other file and runs no script.
func (p *Profile) WriteHTML(w io.Writer) error {
	view := page{Heading: p.heading(), Verdict: p.verdict(), Summaries: p.summaries(), Span: max(p.span, p.Unfused.span)}
	for _, s := range p.sides() {
		tracks := make([][]Timing, s.Streams)
		for _, k := range s.Kernels {
			tracks[k.Stream] = append(tracks[k.Stream], k)
		}
		view.Sides = append(view.Sides, pageSide{s, draw(s.Plan), s.kernelTable(), tracks})
	}
	for _, k := range p.Plan.Kernels {
		if len(k.Cuts) > 0 {
			view.Kernels = append(view.Kernels, k)
		}
	}
	t, err := template.New("page").Funcs(template.FuncMap{
		"count":   Count,
		"percent": func(t Microseconds) float64 { return 100 * float64(t/view.Span) },
		"hue":     func(kernel int) int { return (210 + 67*kernel) % 360 },
		"lineY":   func(line int) int { return (line + 2) * lineHeight },
	}).Parse(pageTemplate)
	if err != nil {
		return err
	}
	return t.Execute(w, view)
}
