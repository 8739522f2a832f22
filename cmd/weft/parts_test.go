package main

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// inParts moves to a folder with three parts of a table in t/, of which one is empty, and some pipelines.
func inParts(t *testing.T) {
	inScratch(t, map[string]string{
		"a.csv": "x\n3\n9\n7\n", "b.csv": "x\n", "c.csv": "x\n8\n2\n10\n5\n", "centred.yaml": centred,
		"top.yaml": `
inputs: {table: "i64[m]", x: "i64[n]"}
params: {k: {type: i64, default: 2}}
steps: {at: "topk(table[x], k)[1]", least: argmin(x), big: "x[x > 7]", total: sum(x) + sum(table)}
outputs: [at, least, big, total]`,
		"sorted.yaml": "inputs: {x: 'i64[n]'}\nsteps: {order: sort(x)}\noutputs: [order]",
	})
	require.NoError(t, os.Mkdir("first", 0o700))
	require.NoError(t, os.Mkdir("second", 0o700))
}

const squares = " --in table=[0,1,4,9,16,25,36,49,64,81,100]"

func forParts(t *testing.T, line string) {
	for _, part := range []string{"c", "a", "b"} {
		output(t, fmt.Sprintf(line, part))
	}
}

func TestMergedPartsGiveWhatOneRunDoes(t *testing.T) {
	inParts(t)
	want := output(t, "run top.yaml --json --in ?.csv"+squares)
	forParts(t, "run top.yaml --in %[1]s.csv --partial first/%[1]s.arrow"+squares)
	assert.Equal(t, want, output(t, "merge top.yaml --json first"+squares))
	assert.Equal(t, "partial of 3 rows, written to ab.arrow\n", output(t, "merge top.yaml first/a.arrow first/b.arrow --partial ab.arrow"))
	assert.Equal(t, want, output(t, "merge top.yaml --json ab.arrow first/c.arrow"+squares))
	assert.Equal(t, contents(t, "first/a.arrow"), output(t, "run top.yaml --in a.csv --partial -"+squares))
	assert.Equal(t, want, output(t, "run top.yaml --json --device cpu,cpu --in ?.csv"+squares))
}

func TestASecondPassGivesTheRows(t *testing.T) {
	inParts(t)
	forParts(t, "run centred.yaml --in %[1]s.csv --partial first/%[1]s.arrow")
	assert.Equal(t, "3 starts for pass 2 of 2, written to starts\n", output(t, "merge centred.yaml first --next starts"))
	const secondPass = "run centred.yaml --in %[1]s.csv --start starts/%[1]s.arrow --partial second/%[1]s.arrow"
	forParts(t, secondPass)
	assert.Equal(t, output(t, "run centred.yaml --in ?.csv"), output(t, "merge centred.yaml second"))

	forParts(t, secondPass+" --out %[1]s.npz")
	assert.JSONEq(t, `{"moved": [-2, -8, 0, -5], "at": [3, 4, 6]}`, output(t, "run centred.yaml --in c.csv --start starts/c.arrow --partial p --out - --format json"))
	assert.JSONEq(t, "{}", output(t, "merge centred.yaml second --json"))
}

func TestPartsThatCannotBeUsedAreRefusedWithTheCause(t *testing.T) {
	inParts(t)
	output(t, "run top.yaml --in a.csv --partial a.arrow"+squares)
	output(t, "run top.yaml --in c.csv --partial other-k.arrow --set k=3"+squares)
	output(t, "run top.yaml --in c.csv --partial written.arrow --out big=big.npy"+squares)
	output(t, "run centred.yaml --in c.csv --partial centred.arrow")
	require.NoError(t, os.WriteFile("short.arrow", []byte(contents(t, "a.arrow")[:2000]), 0o600))
	for line, message := range map[string]string{
		"merge top.yaml a.arrow centred.arrow":                                 "centred.arrow: it is from another pipeline",
		"merge top.yaml a.arrow other-k.arrow":                                 "other-k.arrow: it was made with k = 3, not 2",
		"merge top.yaml a.arrow written.arrow":                                 "others have written them out",
		"merge top.yaml a.arrow short.arrow":                                   "short.arrow: the partial is damaged or truncated",
		"merge top.yaml a.csv":                                                 "a.csv: it is not one of Weft's partials",
		"merge top.yaml a.arrow":                                               "table: invalid argument: the input is missing",
		"merge top.yaml a.arrow --in table=[1]":                                "other data for the input table",
		"merge top.yaml a.arrow --out a.arrow":                                 "would overwrite the input",
		"merge top.yaml written.arrow --out big=again.npy":                     "the output big was written by the parts",
		"merge centred.yaml centred.arrow":                                     "from pass 1 of 2: pass --next",
		"merge centred.yaml centred.arrow --next .":                            "would overwrite the input",
		"run centred.yaml --in a.csv --partial p --out at=at.npy":              "only the last has rows",
		"run sorted.yaml --in a.csv --partial p":                               "order: cannot run in chunks",
		"run top.yaml --in a.csv --partial p --out at=at.npy" + squares:        "the output at is known only after",
		"run top.yaml --in ?.csv --partial p --in table=[0,1,2,3,4,5,6,7,8,9]": "c.csv: row 2: at: the index 10 is out of range",
	} {
		status, _, stderr := weft(t, line)
		assert.Equal(t, exitFault, status, line)
		assert.Contains(t, stderr, message, line)
	}
	assert.NoFileExists(t, "p")
}

// These files are never rewritten. A change to the format, or to the graphs of their pipelines, needs a migration.
func TestStoredPartialsOfVersion1StillMerge(t *testing.T) {
	t.Chdir("testdata/partials")
	whole := func(name string) string { return output(t, "run "+name+".yaml --json --in ?.csv") }
	for _, name := range []string{"totals", "groups", "peaks"} {
		assert.Equal(t, whole(name), output(t, "merge "+name+".yaml --json "+name+"_?.arrow"), name)
	}
	second := filepath.Join(t.TempDir(), "b.arrow")
	output(t, "run peaks.yaml --in b.csv --start start_b.arrow --partial "+second)
	assert.Equal(t, whole("peaks"), output(t, "merge peaks.yaml --json peaks_a.arrow "+second))
}
