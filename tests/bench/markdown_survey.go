package main

import (
	"fmt"
	"slices"
	"strings"
)

// writeSurvey writes a table for each set of sizes that workloads list, with a line for each workload.
func (r *report) writeSurvey(page *strings.Builder) {
	cases := slices.DeleteFunc(slices.Clone(r.outcomes), func(o *outcome) bool { return o.workload.family != survey })
	if len(cases) == 0 {
		return
	}
	page.WriteString("\n## Survey\n\nEach column is a size. A time is that of a loaded pipeline unless its line says otherwise.\n" +
		"On a GPU, its ratio to the floor follows in brackets.\n")
	for _, alike := range groupBy(cases, func(o *outcome) string { return fmt.Sprint(o.workload.sizes) }) {
		page.WriteString("\n")
		writeTable(page, surveyTable(alike))
	}
}

func surveyTable(cases []*outcome) [][]string {
	heading := []string{"Workload"}
	for _, column := range groupBy(cases, func(o *outcome) string { return o.size.name }) {
		heading = append(heading, column[0].size.name)
	}
	heading = append(heading, "Misses")

	table := [][]string{heading}
	for _, sized := range groupBy(cases, func(o *outcome) string { return o.workload.name }) {
		for _, route := range []struct{ who, label, misses string }{
			{weft, "", misses(sized...)}, {inGo, " in Go", ""}, {command, " by the command", ""},
		} {
			line := make([]string, len(heading))
			for _, o := range sized {
				line[slices.Index(heading, o.size.name)] = o.besideFloor(route.who)
			}
			if strings.Join(line, "") != "" {
				line[0], line[len(line)-1] = "`"+sized[0].workload.name+"`"+route.label, route.misses
				table = append(table, line)
			}
		}
	}
	return table
}

// besideFloor returns who's time, with its ratio to the floor if there is one.
func (o *outcome) besideFloor(who string) string {
	if o.times[who] == 0 || o.times[floor] == 0 {
		return o.time(who)
	}
	over := o.times[who] / o.times[floor]
	return boldIf(over > surveyLimit, fmt.Sprintf("%s (%s)", o.time(who), ratio(over)))
}

// groupBy gathers the cases that have one key, in the order in which the keys first occur.
func groupBy(cases []*outcome, key func(*outcome) string) (groups [][]*outcome) {
	places := map[string]int{}
	for _, o := range cases {
		i, ok := places[key(o)]
		if !ok {
			i, groups = len(groups), append(groups, nil)
			places[key(o)] = i
		}
		groups[i] = append(groups[i], o)
	}
	return groups
}
