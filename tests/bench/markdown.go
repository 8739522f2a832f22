package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// publish writes the report as a page, with its plot beside it.
func (r *report) publish(page string) error {
	picture := strings.TrimSuffix(page, filepath.Ext(page)) + ".svg"
	if err := r.plot(picture); err != nil {
		return err
	}
	return os.WriteFile(page, []byte(r.markdown(filepath.Base(picture))), 0o644)
}

// markdown returns the report, showing the picture unless that is "".
func (r *report) markdown(picture string) string {
	var page strings.Builder
	fmt.Fprintf(&page, "# Benchmark: %s\n\n", r.device)
	page.WriteString("Made by `go run ./tests/bench report`. Times are medians of warm calls, in microseconds. Speedup is\n" +
		"the best peer's time, as it is normally called, over Weft's. Losses are in bold.\n\n")
	if picture != "" {
		fmt.Fprintf(&page, "![Weft's speed over the best peer's, for each case](%s)\n\n", picture)
	}
	page.WriteString("## Targets\n\n")
	writeTable(&page, r.summary())
	for _, family := range []struct{ name, title string }{{primitives, "Primitives"}, {pipelines, "Pipelines"}, {jobs, "Jobs"}, {queries, "TPC-H"}} {
		if table := r.table(family.name); len(table) > 1 {
			fmt.Fprintf(&page, "\n## %s\n\n", family.title)
			writeTable(&page, table)
		}
	}
	r.writeSurvey(&page)
	return page.String()
}

func (r *report) summary() [][]string {
	table := [][]string{{"Target", "Rule", "Result"}}
	for _, t := range targets {
		if applies, holds := r.tally(t); applies > 0 {
			result := fmt.Sprintf("holds in %d of %d cases (%d%%)", holds, applies, 100*holds/applies)
			table = append(table, []string{t.name, t.rule, boldIf(holds < applies, result)})
		}
	}
	for _, a := range averages {
		if mean := r.mean(a); !math.IsNaN(mean) {
			rule := "a speedup of 2, as the geometric mean over " + a.over
			table = append(table, []string{a.name, rule, boldIf(mean < 2, ratio(mean))})
		}
	}
	return table
}

func (r *report) table(family string) [][]string {
	table := [][]string{{
		"Workload", "Size", "Weft", "Unfused", "Floor", "Over floor", "Plain loop", "Best peer", "Replayed", "Speedup", "Misses",
	}}
	for _, o := range r.outcomes {
		if o.workload.family != family {
			continue
		}
		peer := o.best(isUsual)
		table = append(table, []string{
			"`" + o.workload.name + "`", o.size.name, o.time(weft), o.time(unfused), o.time(floor), ratio(o.over(floor)),
			o.time(loop), strings.TrimSpace(peer + " " + o.time(peer)), o.time(o.best(isReplayed)),
			boldIf(o.speedup() < 1, ratio(o.speedup())), misses(o),
		})
	}
	return table
}

func (o *outcome) time(who string) string {
	switch time, ok := o.times[who]; {
	case !ok:
		return ""
	case time < 100:
		return fmt.Sprintf("%.1f", time)
	default:
		return fmt.Sprintf("%.0f", time)
	}
}

// misses names each target that any of the cases misses, and by how much at the most.
func misses(cases ...*outcome) string {
	var missed []string
	for _, t := range targets {
		worst := 1.0
		for _, o := range cases {
			if excess := t.excess(o); excess > worst {
				worst = excess
			}
		}
		if worst > 1 {
			missed = append(missed, fmt.Sprintf("%s +%.0f%%", t.name, math.Ceil(100*(worst-1))))
		}
	}
	return strings.Join(missed, ", ")
}

func ratio(x float64) string {
	if math.IsNaN(x) {
		return ""
	}
	return fmt.Sprintf("%.2f", x)
}

func boldIf(loss bool, cell string) string {
	if loss {
		return "**" + cell + "**"
	}
	return cell
}

// writeTable leaves out the columns that hold nothing but their heading.
func writeTable(page *strings.Builder, table [][]string) {
	var columns []int
	for column := range table[0] {
		if slices.ContainsFunc(table[1:], func(cells []string) bool { return cells[column] != "" }) {
			columns = append(columns, column)
		}
	}
	for _, cells := range slices.Insert(table, 1, slices.Repeat([]string{"---"}, len(table[0]))) {
		for _, column := range columns {
			fmt.Fprintf(page, "| %s ", cells[column])
		}
		page.WriteString("|\n")
	}
}
