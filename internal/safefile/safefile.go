// Package safefile writes a set of files whole or not at all.
package safefile

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// File is a file to write.
type File struct {
	Path  string
	Write func(io.Writer) error
}

// Check reports, before any work is done, why the files could not or must not be written: one is an
// input, under whatever name, or two are the same, or one has no folder to go in.
func Check(files []File, inputs []string) error {
	seen := map[string]string{}
	for _, file := range files {
		target, err := resolve(file.Path)
		if err != nil {
			return fmt.Errorf("cannot write %s: %w", file.Path, err)
		}
		if other, ok := seen[target]; ok {
			return fmt.Errorf("%s and %s are the same file", other, file.Path)
		}
		seen[target] = file.Path
		existing, err := os.Stat(target)
		if err != nil {
			continue
		}
		if !existing.Mode().IsRegular() {
			return fmt.Errorf("cannot write %s: it exists and is not a regular file", file.Path)
		}
		for _, input := range inputs {
			if info, err := os.Stat(input); err == nil && os.SameFile(info, existing) {
				return fmt.Errorf("writing %s would overwrite the input %s: choose another name", file.Path, input)
			}
		}
	}
	return nil
}

// resolve returns the absolute path, free of links, that writing to path would change.
func resolve(path string) (string, error) {
	target, err := filepath.EvalSymlinks(path)
	if errors.Is(err, fs.ErrNotExist) {
		folder, name := filepath.Split(path)
		folder, err = filepath.EvalSymlinks(folder + ".")
		target = filepath.Join(folder, name)
	}
	if err != nil {
		return "", err
	}
	return filepath.Abs(target)
}

// WriteAll writes each file under a hidden name in its folder, and renames them only once all are
// complete. A file that is replaced keeps its permissions.
func WriteAll(ctx context.Context, files []File) error {
	if err := Check(files, nil); err != nil {
		return err
	}
	temps, targets := make([]string, len(files)), make([]string, len(files))
	for i, file := range files {
		var err error
		if targets[i], err = resolve(file.Path); err != nil {
			return fmt.Errorf("cannot write %s: %w", file.Path, err)
		}
		temps[i] = filepath.Join(filepath.Dir(targets[i]), ".weft-"+rand.Text())
		defer os.Remove(temps[i])
		if err := writeTemp(ctx, temps[i], targets[i], file.Write); err != nil {
			return fmt.Errorf("cannot write %s: %w", file.Path, err)
		}
	}
	for i := range files {
		if err := os.Rename(temps[i], targets[i]); err != nil {
			return err
		}
	}
	return nil
}

func writeTemp(ctx context.Context, temp, target string, write func(io.Writer) error) error {
	file, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer file.Close()
	if old, err := os.Stat(target); err == nil {
		if err := file.Chmod(old.Mode().Perm()); err != nil {
			return err
		}
	}
	out := bufio.NewWriterSize(cancellable{ctx, file}, 1<<16)
	if err := write(out); err != nil {
		return err
	}
	if err := out.Flush(); err != nil {
		return err
	}
	return errors.Join(file.Sync(), ctx.Err())
}

// cancellable fails every write once its context is done.
type cancellable struct {
	ctx context.Context
	io.Writer
}

func (c cancellable) Write(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.Writer.Write(p)
}
