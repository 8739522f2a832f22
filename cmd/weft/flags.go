package main

import (
	"errors"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/files"
	"github.com/weft/weft/internal/fileargs"
)

// parsed is a flag that calls set with its text, each time that it is given.
type parsed struct {
	form string
	set  func(text string) error
}

func (p parsed) Type() string          { return p.form }
func (p parsed) Set(text string) error { return p.set(text) }
func (parsed) String() string          { return "" }

// planFlags choose a plan and its parameters.
type planFlags struct {
	noFuse   bool
	settings []string
}

func (f *planFlags) register(command *cobra.Command) {
	command.Flags().BoolVar(&f.noFuse, "no-fuse", false, "give each step a launch of its own")
	command.Flags().Var(parsed{"NAME=VALUE", func(text string) error {
		_, _, err := fileargs.CutAssignment(text)
		f.settings = append(f.settings, text)
		return err
	}}, "set", "give a parameter its value")
}

func compileOptions(noFuse bool) []exec.CompileOption {
	if noFuse {
		return []exec.CompileOption{exec.Unfused()}
	}
	return nil
}

// runFlags say what to run a plan on.
type runFlags struct {
	planFlags
	sources     []fileargs.Source
	reading     files.Options
	device      string
	memoryLimit int64
}

func (f *runFlags) register(command *cobra.Command) {
	f.planFlags.register(command)
	flags := command.Flags()
	flags.Var(parsed{"SOURCE", f.addSource}, "in", "give inputs their data: NAME=FILE, NAME=FILE:COLUMN, NAME=JSON, or FILE to match by name; FILE may be a folder, a pattern or -")
	flags.StringVar(&f.device, "device", "auto", "run on the `DEVICE` auto, cpu, cuda or cuda:N, or on several: all, or a list such as cuda:0,cuda:1")
	flags.Var(parsed{"SIZE", f.setMemoryLimit}, "memory-limit", "use at most this much of the device's memory, such as 2GiB")
	flags.Var(parsed{"FORMAT", f.setFormat}, "format", "the format of - and of files whose names give none, such as csv, jsonl or parquet")
	flags.Var(parsed{"dmy|mdy", f.setDateOrder}, "date-order", "whether day or month comes first in dates like 01/02/2024, if no row tells")
	flags.Var(parsed{"CHAR", f.setSeparator}, "separator", "CSV: the character between cells, or tab")
	flags.BoolVar(&f.reading.DecimalComma, "decimal-comma", false, "CSV: the decimal mark is a comma, so 1,234 is 1.234")
	flags.BoolVar(&f.reading.DecimalPoint, "decimal-point", false, "CSV: the decimal mark is a point, so 1,234 is 1234")
	command.MarkFlagsMutuallyExclusive("decimal-comma", "decimal-point")
	flags.UintVar(&f.reading.SkipLines, "skip-lines", 0, "CSV: pass over `N` lines above the header")
	flags.BoolVar(&f.reading.NoHeader, "no-header", false, "CSV: there is no header, and the columns are named 0, 1, 2...")
	flags.Var(choice(&f.reading.Totals), "totals", `CSV: leave out the rows that start with "Total", or read them as data`)
	flags.Var(choice(&f.reading.EmptyRows), "empty-rows", "CSV: leave out empty rows, or read them as nulls")
	flags.Var(parsed{"NAME", f.setEncoding}, "encoding", "CSV and JSON: the encoding of text, such as windows-1252, if it is not UTF-8")
	devices := cobra.FixedCompletions([]string{"auto", "all", "cpu", "cuda"}, cobra.ShellCompDirectiveNoFileComp)
	cobra.CheckErr(command.RegisterFlagCompletionFunc("device", devices))
}

func (f *runFlags) addSource(text string) error {
	source, err := fileargs.ParseSource(text)
	f.sources = append(f.sources, source)
	return err
}

func (f *runFlags) setMemoryLimit(text string) error {
	bytes, err := humanize.ParseBytes(text)
	if err != nil || bytes == 0 || bytes > math.MaxInt64 {
		return errors.New("write a size above zero, such as 512MiB or 2GiB")
	}
	f.memoryLimit = int64(bytes)
	return nil
}

func choice(c *files.Choice) parsed {
	return parsed{"skip|keep", func(text string) error {
		if *c = files.Choice(text); *c != files.Skip && *c != files.Keep {
			return errors.New("write skip or keep")
		}
		return nil
	}}
}

func (f *runFlags) setFormat(name string) error {
	if f.reading.Format = name; files.CheckFormat(files.WithFormat("", name)) != nil {
		return errors.New("write an extension that Weft knows, such as csv, jsonl, parquet or csv.gz")
	}
	return nil
}

func (f *runFlags) setDateOrder(text string) error {
	orders := map[string]files.DateOrder{"dmy": files.DayFirst, "mdy": files.MonthFirst}
	if f.reading.DateOrder = orders[text]; f.reading.DateOrder == 0 {
		return errors.New("write dmy or mdy")
	}
	return nil
}

func (f *runFlags) setEncoding(name string) (err error) {
	if f.reading.Encoding, err = htmlindex.Get(name); err != nil {
		return errors.New("write the name of an encoding, such as windows-1252, latin1, shift_jis or utf-16le")
	}
	return nil
}

func (f *runFlags) setSeparator(text string) error {
	if text == "tab" || text == `\t` {
		text = "\t"
	}
	if utf8.RuneCountInString(text) != 1 || strings.ContainsAny(text, "\"\r\n") {
		return errors.New("write one character, such as ';', or tab")
	}
	f.reading.Separator, _ = utf8.DecodeRuneInString(text)
	return nil
}
