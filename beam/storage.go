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

// listTasks returns a task for each file that a path, a folder or a glob stands for, in order.
func listTasks(ctx context.Context, pattern string) (tasks []task, err error) {
	paths, err := expand(ctx, pattern)
	if err != nil {
		return nil, err
	}
	var first int64
	for _, path := range paths {
		parts, err := countParts(path)
		if err != nil {
			return nil, err
		}
		tasks, first = append(tasks, task{Path: path, First: first, Parts: parts}), first+parts
	}
	return tasks, nil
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

func countParts(path string) (int64, error) {
	if isRemote(path) || !strings.EqualFold(filepath.Ext(path), ".parquet") {
		return 1, nil
	}
	file, err := files.Open(path, files.Options{})
	if err != nil {
		return 0, err
	}
	return int64(max(len(file.RowGroups()), 1)), file.Close()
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
