package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

const visits = `
inputs: {city: "str[n]", seen: "time[n]"}
params: {home: {type: str, default: Bern}, since: {type: time, default: 2020-01-01}}
steps: {away: "city[city != home and seen > since]", last: max(seen), many: "repeat(city, 600)", rows: "runs(city, year(seen))"}
outputs: [away, last, home, many, rows]`

func TestRunShowsTextInQuotesAndTimesInISO8601(t *testing.T) {
	inScratch(t, map[string]string{"p.yaml": visits, "t.csv": "city,seen\nBern,2021-01-01\n\x1bé,2021-03-01 12:00:00.5\n"})
	assert.Equal(t, `away: str[1] = ["\x1bé"]
last: time = 2021-03-01T12:00:00.5Z
home: str = "Bern"
many: str[1200] = ["Bern", "Bern", "Bern", "Bern", ..., "\x1bé", "\x1bé", "\x1bé", "\x1bé"]
rows: list<str>, 1 row, 7 bytes =
  [["Bern", "\x1bé"]]
`, output(t, "run p.yaml --in t.csv"))
	assert.Contains(t, output(t, "run p.yaml --in t.csv --set home=Oslo --set since=2021-02-01"), `home: str = "Oslo"`)
}

func TestProfileMakesUpTextAndTimes(t *testing.T) {
	inScratch(t, map[string]string{"p.yaml": visits})
	assert.Contains(t, output(t, "profile p.yaml --size n=100"), "for n = 100, with random city, seen")
}
