package files

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Expand returns the files that path stands for, in order of name: itself, those in a folder and its subfolders,
// or those that match a pattern such as 2024-*.csv.
//
// In a folder it passes over names that start with . or _, and those of no known format, unless no file has one.
func Expand(path string) ([]string, error) {
	matches := []string{path}
	if _, err := os.Stat(path); err != nil && strings.ContainsAny(path, "*?[") {
		if matches, err = filepath.Glob(path); err != nil || len(matches) == 0 {
			return nil, fmt.Errorf("%s: %w", path, cmp.Or(err, fs.ErrNotExist))
		}
		// Like a shell's, a pattern does not match hidden files by chance.
		if !strings.HasPrefix(filepath.Base(path), ".") {
			matches = slices.DeleteFunc(matches, func(match string) bool { return strings.HasPrefix(filepath.Base(match), ".") })
		}
	}
	var paths []string
	for _, match := range matches {
		if info, err := os.Stat(match); match == Stdin || err != nil || !info.IsDir() {
			paths = append(paths, match)
			continue
		}
		inside, err := filesIn(match)
		if err != nil {
			return nil, err
		}
		paths = append(paths, inside...)
	}
	if len(paths) == 0 {
		return nil, fmt.Errorf("%s holds no file to read", path)
	}
	return paths, nil
}

func filesIn(folder string) ([]string, error) {
	var known, others []string
	root := folder + string(filepath.Separator) // With that, a link to a folder is followed.
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || path == root:
			return err
		case strings.IndexAny(entry.Name(), "._") == 0 && entry.IsDir():
			return fs.SkipDir
		case strings.IndexAny(entry.Name(), "._") == 0 || entry.IsDir():
		case CheckFormat(path) == nil:
			known = append(known, path)
		default:
			others = append(others, path)
		}
		return nil
	})
	if len(known) == 0 {
		return others, err
	}
	return known, err
}
