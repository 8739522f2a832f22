package tests

import (
	"errors"
	"flag"
	"fmt"
	"os"
	osexec "os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/internal/jsonform/jsontest"
	"github.com/weft/weft/internal/testdevice"
	"github.com/weft/weft/pipeline"
)

var update = flag.Bool("update", false, "rewrite the table in docs/operations.md")

// checkout returns the module's folder, whether the test runs there or in its package's.
func checkout(t *testing.T) string {
	for _, dir := range []string{"..", "."} {
		if _, err := os.Stat(filepath.Join(dir, "docs", "operations.md")); err == nil {
			return dir
		}
	}
	t.Skip("the test binary is not running in a checkout")
	return ""
}

var yamlSnippet = regexp.MustCompile("(?s)```yaml\n(.*?)```")

func TestSnippetsInTheManualRun(t *testing.T) {
	t.Parallel()
	for _, pattern := range []string{"*.md", "docs/*.md"} {
		pages, err := filepath.Glob(filepath.Join(checkout(t), pattern))
		require.NoError(t, err)
		for _, page := range pages {
			text, err := os.ReadFile(page)
			require.NoError(t, err)
			for _, match := range yamlSnippet.FindAllSubmatch(text, -1) {
				t.Run(filepath.Base(page), func(t *testing.T) { runSnippet(t, match[1]) })
			}
		}
	}
}

var goProgram = regexp.MustCompile("(?s)```go\n(package main\n.*?)```\n+```text\n(.*?)```")

func TestProgramsInTheManualPrintWhatItSays(t *testing.T) {
	t.Parallel()
	for _, page := range []string{"README.md", "docs/tutorial.md", "docs/loops.md"} {
		text, err := os.ReadFile(filepath.Join(checkout(t), page))
		require.NoError(t, err)
		match := goProgram.FindSubmatch(text)
		require.NotNil(t, match, page)
		file := filepath.Join(t.TempDir(), "main.go")
		require.NoError(t, os.WriteFile(file, match[1], 0o644))
		run := osexec.CommandContext(t.Context(), "go", "run", file)
		run.Dir, run.Stderr = checkout(t), t.Output()
		printed, err := run.Output()
		if errors.Is(err, osexec.ErrNotFound) {
			t.Skip("needs the go command")
		}
		require.NoError(t, err, page)
		assert.Equal(t, string(match[2]), string(printed), page)
	}
}

// runSnippet runs a pipeline on inputs that are all ones, and 4 long wherever their length is free.
func runSnippet(t *testing.T, text []byte) {
	t.Parallel()
	p, err := pipeline.Parse("snippet", text)
	require.NoError(t, err)
	var bindings []exec.Binding
	bind := func(name, spelling string) {
		ones := layout{n: 4, r: 4, c: 4, k: 4}.value(input{name, spelling, between(1, 1)})
		bindings = append(bindings, exec.BindArray(name, toArray(ones, false)))
	}
	for _, in := range p.Inputs {
		bind(in.Name, in.Type.String())
	}
	for _, param := range p.Params {
		if param.Default == nil {
			bind(param.Name, param.Type.String())
		}
	}
	for _, b := range compile(t, backends(t), p.Graph) {
		_, err := b.run(bindings...)
		assert.NoError(t, err, "%v", b)
		if most := p.Expect.Launches; most != nil && b.mode == "fused" {
			assert.LessOrEqual(t, len(b.program.Plan().Kernels), *most)
		}
	}
}

func example(op pipeline.Operation) program {
	if strings.HasPrefix(op.Meaning, "two results") {
		return with().compute("first, second: " + op.Example)
	}
	return with().compute("result: " + op.Example)
}

func TestEachOperationsExampleAgreesWithTheReference(t *testing.T) {
	t.Parallel()
	for _, family := range pipeline.Families() {
		for _, op := range family.Operations {
			if op.Name() != "random" { // the language does not fix its numbers
				t.Run(op.Name(), func(t *testing.T) { agree(t, example(op), layout{}) })
			}
		}
	}
}

func TestOperationsPageIsCurrent(t *testing.T) {
	path := filepath.Join(checkout(t), "docs", "operations.md")
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	const marker = "-update -->\n"
	prose, _, found := strings.Cut(string(text), marker)
	require.True(t, found)

	page := prose + marker + operationsTable(t)
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(page), 0o644))
	} else {
		assert.Equal(t, page, string(text), "run this test with -update")
	}
}

// manyDigits finds the floats whose last digits depend on the processor's vector instructions.
var manyDigits = regexp.MustCompile(`(\.\d{4})\d+`)

func operationsTable(t *testing.T) string {
	cpu := []backend{{"cpu", testdevice.CPU(t)}}
	var table strings.Builder
	for _, family := range pipeline.Families() {
		fmt.Fprintf(&table, "\n### %s\n\n| Operation | Meaning | Example | Result |\n| --- | --- | --- | --- |\n", family.Name)
		for _, op := range family.Operations {
			p := example(op)
			outputs, err := compile(t, cpu, p.load(t).Graph)[0].run()
			require.NoError(t, err, op.Example)
			var results []string
			for _, name := range p.outputs {
				results = append(results, "`"+manyDigits.ReplaceAllString(jsontest.Text(outputs[name]), "$1…")+"`")
			}
			cells := []string{"`" + op.Signature + "`", op.Meaning, "`" + op.Example + "`", strings.Join(results, ", ")}
			for _, cell := range cells {
				table.WriteString("| " + strings.ReplaceAll(cell, "|", `\|`) + " ")
			}
			table.WriteString("|\n")
		}
	}
	return table.String()
}
