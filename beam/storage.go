package weftbeam

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/filesystem"

	"github.com/weft/weft/files"
	"github.com/weft/weft/internal/fileargs"
	"github.com/weft/weft/internal/safefile"
	"github.com/weft/weft/pipeline"
)

// A path with a scheme, such as gs://, is in one of Beam's file systems. Those only stream, so
// such a file is one part, and is copied to the worker's disk before it is read.
func isRemote(path string) bool { return strings.Contains(path, "://") }

// Small row groups are joined into parts of partRows, since each part costs a few milliseconds. A small table
// gets smaller parts, so that there are still about minParts for workers to share.
const partRows, minParts = 1 << 20, 128

// listTasks returns a task for each file that a path, a folder or a glob stands for, in order.
func listTasks(ctx context.Context, pattern string) (tasks []task, err error) {
	paths, err := expand(ctx, pattern)
	if err != nil {
		return nil, err
	}
	groups, total := make([][]int64, len(paths)), int64(0)
	for i, path := range paths {
		if groups[i], err = rowGroups(path); err != nil {
			return nil, err
		}
		for _, rows := range groups[i] {
			total += rows
		}
	}
	var first int64
	for i, path := range paths {
		t := task{Path: path, First: first, Cuts: cutRowGroups(groups[i], min(partRows, total/minParts))}
		tasks, first = append(tasks, t), first+t.parts()
	}
	return tasks, nil
}

// cutRowGroups returns the row groups at which parts of at least some rows start, and then their number.
func cutRowGroups(groups []int64, least int64) []int {
	cuts, held := []int{0}, int64(0)
	for i, rows := range groups {
		if held > 0 && held >= least {
			cuts, held = append(cuts, i), 0
		}
		held += rows
	}
	return append(cuts, len(groups))
}

func expand(ctx context.Context, pattern string) (paths []string, err error) {
	if !isRemote(pattern) {
		return files.Expand(pattern)
	}
	err = withFileSystem(ctx, pattern, func(fs filesystem.Interface) (err error) {
		if paths, err = fs.List(ctx, pattern); err == nil && len(paths) == 0 {
			return fmt.Errorf("no file matches %s", pattern)
		}
		return err
	})
	slices.Sort(paths)
	return paths, err
}

// rowGroups returns the rows in each row group of a local Parquet file, and nil for any other.
func rowGroups(path string) ([]int64, error) {
	if isRemote(path) || !strings.EqualFold(filepath.Ext(path), ".parquet") {
		return nil, nil
	}
	file, err := files.Open(path, files.Options{})
	if err != nil {
		return nil, err
	}
	return file.RowGroups(), file.Close()
}

func withFileSystem(ctx context.Context, path string, use func(filesystem.Interface) error) error {
	fs, err := filesystem.New(ctx, path)
	if err != nil {
		return err
	}
	return errors.Join(use(fs), fs.Close())
}

// localData is open sources, and the folder with copies of the remote ones.
type localData struct {
	*fileargs.Data
	copies    string
	originals []string // the path of each copy, and then that of its original
}

func openData(ctx context.Context, sources []fileargs.Source, inputs []pipeline.Input) (d localData, err error) {
	sources = slices.Clone(sources)
	for i := 0; i < len(sources) && err == nil; i++ {
		if isRemote(sources[i].Path) {
			sources[i].Path, err = d.fetch(ctx, sources[i].Path)
		}
	}
	if err == nil {
		d.Data, err = fileargs.Open(sources, inputs, files.Options{})
	}
	if err != nil {
		return d, errors.Join(err, os.RemoveAll(d.copies))
	}
	return d, nil
}

// fetch copies a remote file, and returns the path of the copy, which has the same name.
func (d *localData) fetch(ctx context.Context, remote string) (local string, err error) {
	if d.copies == "" {
		if d.copies, err = os.MkdirTemp("", "weft-beam-"); err != nil {
			return "", err
		}
	}
	folder, err := os.MkdirTemp(d.copies, "")
	if err != nil {
		return "", err
	}
	local = filepath.Join(folder, path.Base(remote))
	d.originals = append(d.originals, local, remote)
	return local, withFileSystem(ctx, remote, func(fs filesystem.Interface) error {
		from, err := fs.OpenRead(ctx, remote)
		if err != nil {
			return fmt.Errorf("%s: %w", remote, err)
		}
		defer from.Close()
		to, err := os.Create(local)
		if err != nil {
			return err
		}
		_, err = io.Copy(to, from)
		return errors.Join(err, to.Close())
	})
}

func (d localData) close() error { return errors.Join(d.Close(), os.RemoveAll(d.copies)) }

func withData(ctx context.Context, sources []fileargs.Source, inputs []pipeline.Input, use func(*fileargs.Data) error) error {
	d, err := openData(ctx, sources, inputs)
	if err != nil {
		return err
	}
	if err = use(d.Data); err != nil && d.originals != nil {
		err = errors.New(strings.NewReplacer(d.originals...).Replace(err.Error()))
	}
	return errors.Join(err, d.close())
}

// numbered returns the file for one part's rows. The order of the names is that of the parts.
func numbered(file string, part, parts int64) string {
	folder, name := path.Split(file)
	stem, extensions, _ := strings.Cut(name, ".")
	digits := max(5, len(fmt.Sprint(parts)))
	return fmt.Sprintf("%s%s-%0*d-of-%0*d.%s", folder, stem, digits, part, digits, parts, extensions)
}

func checkWritable(outputs, inputs []string) error {
	var local []safefile.File
	for _, output := range outputs {
		switch {
		case output == fileargs.Stdout:
			return errors.New("a worker cannot write to standard output: name a file")
		case !isRemote(output):
			local = append(local, safefile.File{Path: output})
		case slices.Contains(inputs, output):
			return fmt.Errorf("writing %s would overwrite an input: choose another name", output)
		}
	}
	return safefile.Check(local, inputs)
}

// replace writes a file whole or not at all. An object store does so by itself, once all the bytes are there.
func replace(ctx context.Context, file safefile.File) error {
	if !isRemote(file.Path) {
		return safefile.WriteAll(ctx, []safefile.File{file})
	}
	var contents bytes.Buffer
	if err := file.Write(&contents); err != nil {
		return err
	}
	return withFileSystem(ctx, file.Path, func(fs filesystem.Interface) error { return filesystem.Write(ctx, fs, file.Path, contents.Bytes()) })
}
