package main

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// flagPath is a file path and the flag that gave it. The path is "" if the flag is not set.
type flagPath struct{ flag, path string }

// outputFile is a file that a command writes. It replaces only an empty file or one of its own type.
type outputFile struct {
	flagPath
	typeName   string // With its article, as in "a recording".
	isSameType func(io.Reader) bool
}

// checkOutputFiles returns an error if an output would replace an input, another output, redirected
// standard output or a file of another type, or cannot be written. It changes no file.
func (out *output) checkOutputFiles(inputs []flagPath, outputs ...outputFile) error {
	inUse := inputs
	for _, file := range outputs {
		if file.path == "" {
			continue
		}
		info, err := os.Stat(file.path)
		if err == nil && isStream(info) {
			continue
		}
		for _, other := range inUse {
			if other.path != "" && isSameFile(file.path, other.path) {
				return fmt.Errorf("%s %s is the same file as %s %s; choose another path", file.flag, file.path, other.flag, other.path)
			}
		}
		if err == nil && (isOpenAs(out.stdout, info) || isOpenAs(out.stderr, info)) {
			return fmt.Errorf("%s %s is the same file as standard output or standard error; choose another path", file.flag, file.path)
		}
		if err := cmp.Or(file.checkReplaceable(), file.checkDirectoryWritable()); err != nil {
			return err
		}
		inUse = append(inUse, file.flagPath)
	}
	return nil
}

// isStream reports whether info is a pipe or a device such as /dev/null, which has no content to lose.
func isStream(info fs.FileInfo) bool { return info.Mode()&(fs.ModeNamedPipe|fs.ModeCharDevice) != 0 }

func isOpenAs(w io.Writer, info fs.FileInfo) bool {
	file, ok := w.(*os.File)
	if !ok {
		return false
	}
	openInfo, err := file.Stat()
	return err == nil && os.SameFile(openInfo, info)
}

// isSameFile reports whether two paths name one file, through any links, whether or not it exists yet.
func isSameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA == nil || errB == nil {
		return errA == nil && errB == nil && os.SameFile(infoA, infoB)
	}
	directoryA, nameA := filepath.Split(resolveSymlinks(a))
	directoryB, nameB := filepath.Split(resolveSymlinks(b))
	infoA, errA = os.Stat(directoryA + ".")
	infoB, errB = os.Stat(directoryB + ".")
	// The file system may ignore letter case.
	return errA == nil && errB == nil && os.SameFile(infoA, infoB) && strings.EqualFold(nameA, nameB)
}

// resolveSymlinks follows the last element of path. Unlike filepath.EvalSymlinks, it accepts a
// link whose target does not exist yet. It does not clean the path, since "link/.." is not ".".
func resolveSymlinks(path string) string {
	const maxLinks = 64
	for range maxLinks {
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if directory, _ := filepath.Split(path); !filepath.IsAbs(target) {
			target = directory + target
		}
		path = target
	}
	return path
}

// checkReplaceable returns an error unless the file is absent, or is writable and empty or of its own type.
func (f outputFile) checkReplaceable() error {
	info, err := os.Stat(f.path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return f.wrapWriteError(err)
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s %s is a directory or special file; choose another path", f.flag, f.path)
	}
	existing, err := os.OpenFile(f.path, os.O_RDWR, 0)
	if err != nil {
		return f.wrapWriteError(err)
	}
	defer existing.Close() //nolint:errcheck // Nothing is written to it.
	if info.Size() > 0 && !f.isSameType(existing) {
		return fmt.Errorf("%s %s exists and is not %s; choose another path, or delete the file", f.flag, f.path, f.typeName)
	}
	return nil
}

func (f outputFile) checkDirectoryWritable() error {
	probe, err := createPartialFile(resolveSymlinks(f.path))
	if err != nil {
		return f.wrapWriteError(err)
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}

func (f outputFile) wrapWriteError(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err // Its path may be that of the partial file.
	}
	return fmt.Errorf("%s %s cannot be written: %w", f.flag, f.path, err)
}

func createPartialFile(path string) (*os.File, error) {
	return createNewFile(path + "." + rand.Text()[:6] + ".partial")
}

func createNewFile(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
}

// write calls writeContent with the open file. An existing file is replaced atomically, and only
// if writeContent succeeds. A new file is written in place, so that a recording is readable up to
// the tick at which its process is killed.
func (f outputFile) write(writeContent func(io.Writer) error) error {
	previous, err := os.Stat(f.path)
	exists, path := err == nil, resolveSymlinks(f.path)
	var file *os.File
	switch {
	case !exists:
		file, err = createNewFile(path)
	case isStream(previous):
		if file, err = os.OpenFile(f.path, os.O_WRONLY, 0); err == nil {
			return errors.Join(writeContent(file), file.Close())
		}
	default:
		file, err = createPartialFile(path)
	}
	if err != nil {
		return f.wrapWriteError(err)
	}
	if exists {
		_ = file.Chmod(previous.Mode().Perm()) // Some file systems have no permissions.
	}
	if err := errors.Join(writeContent(file), file.Sync(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	if !exists {
		return nil
	}
	// The file may have changed during a long run.
	if err = f.checkReplaceable(); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		return fmt.Errorf("%w; the output is in %s", err, file.Name())
	}
	return nil
}
