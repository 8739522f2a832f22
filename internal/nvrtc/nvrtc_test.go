package nvrtc

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/weft/weft/internal/testenv"
)

const kernel = `struct Args { __int128* p; };
int one() { return 1; }
extern "C" __global__ void k(Args a) { *a.p = one(); }`

func TestCompileGivesAnImageOrTheReason(t *testing.T) {
	testenv.Need(t, testenv.NVRTC, Available())
	image, err := Compile(kernel, 75)
	require.NoError(t, err)
	assert.Equal(t, "\x7fELF", string(image[:4]))

	_, err = Compile("int f() { return missing; }", 90)
	assert.ErrorContains(t, err, `"missing" is undefined`)
	_, err = Compile(kernel, 999)
	assert.ErrorContains(t, err, "cannot compile for sm_999")
}

func TestMissingLibrarySaysWhatToInstall(t *testing.T) {
	empty := t.TempDir()
	path := candidates(func(string) string { return empty })[0]
	_, err := find([]func() (*library, error){func() (*library, error) { return open(path) }}, requirement{})
	assert.ErrorContains(t, err, "cuda-nvrtc")
	assert.ErrorContains(t, err, empty)
}

func TestLibraryMustSuitTheDriverAndTheGPU(t *testing.T) {
	newer, older := &library{major: 13, archs: []int32{90, 120}}, &library{major: 12, minor: 4, archs: []int32{70, 90}}
	places := []func() (*library, error){
		func() (*library, error) { return nil, os.ErrNotExist },
		func() (*library, error) { return newer, nil },
		func() (*library, error) { return older, nil },
	}
	for r, want := range map[requirement]*library{{90, 13000}: newer, {90, 0}: newer, {90, 12000}: older, {70, 13000}: older} {
		got, err := find(places, r)
		require.NoError(t, err)
		assert.Same(t, want, got, "%+v", r)
	}
	_, err := find(places, requirement{arch: 120, driver: 12080})
	assert.ErrorContains(t, err, "too new for a driver of CUDA 12")
}

func TestCachePassesOverImagesTooNewForTheDriver(t *testing.T) {
	const arch = 1 // which no NVRTC can stand in for
	cache := Cache(t.TempDir())
	require.NoError(t, cache.write(imageName("not CUDA", 13, arch), []byte("13")))
	assert.NoError(t, cache.Serves(13000, arch))
	assert.Error(t, cache.Serves(12040, arch))

	require.NoError(t, cache.write(imageName("not CUDA", 12, arch), []byte("12")))
	for driver, want := range map[int]string{13000: "13", 12040: "12"} {
		image, err := cache.CompileFor(driver, "not CUDA", arch)
		require.NoError(t, err)
		assert.Equal(t, want, string(image))
	}
}

func TestCacheServesWithoutCompiling(t *testing.T) {
	cache := Cache(t.TempDir())
	require.NoError(t, cache.write(imageName("not CUDA", 12, 90), []byte("image")))
	image, err := cache.Compile("not CUDA", 90)
	require.NoError(t, err)
	assert.Equal(t, "image", string(image))

	_, err = cache.Compile("not CUDA", 80)
	assert.Error(t, err, "another architecture is another entry")
}

func TestCacheDistrustsDamagedFiles(t *testing.T) {
	for name, damage := range map[string]func([]byte) []byte{
		"emptied":  func([]byte) []byte { return nil },
		"cut":      func(b []byte) []byte { return b[:len(b)-1] },
		"changed":  func(b []byte) []byte { b[len(b)-1]++; return b },
		"misfiled": func([]byte) []byte { return append(checksum("other", []byte("image")), "image"...) },
	} {
		cache := Cache(t.TempDir())
		require.NoError(t, cache.write("entry", []byte("image")))
		path := filepath.Join(string(cache), "entry")
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(path, damage(data), 0o644))
		_, ok := cache.read("entry")
		assert.False(t, ok, name)
	}
}

func TestConcurrentWritersLeaveOneWholeFile(t *testing.T) {
	cache := Cache(filepath.Join(t.TempDir(), "new"))
	var group errgroup.Group
	for range 16 {
		group.Go(func() error {
			err := cache.write("entry", make([]byte, 1<<16))
			_, ok := cache.read("entry")
			assert.True(t, ok)
			return err
		})
	}
	require.NoError(t, group.Wait())
	files, err := os.ReadDir(string(cache))
	require.NoError(t, err)
	assert.Len(t, files, 1)
}

func TestUnwritableCacheFailsOnlyFill(t *testing.T) {
	testenv.Need(t, testenv.NVRTC, Available())
	cache := Cache(filepath.Join(os.DevNull, "cache"))
	_, err := cache.Compile(kernel, 90)
	assert.NoError(t, err)
	assert.Error(t, cache.Fill(kernel, 90))
}
