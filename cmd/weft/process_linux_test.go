package main

import (
	"errors"
	"fmt"
	"os"
	osexec "os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const asCommand = "WEFT_TEST_AS_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		main()
	}
	m.Run()
}

// process returns a shell that runs the script, in which "$0" is the command.
func process(t *testing.T, script string) (*osexec.Cmd, *strings.Builder) {
	self, err := os.Executable()
	require.NoError(t, err)
	var printed strings.Builder
	shell := osexec.CommandContext(t.Context(), "sh", "-c", script, self)
	shell.Env, shell.Stdout, shell.Stderr = append(os.Environ(), asCommand+"=1"), &printed, &printed
	return shell, &printed
}

func hiddenFiles() []string {
	names, _ := filepath.Glob(".weft-*")
	return names
}

func TestASignalSaysSoAndLeavesNoFile(t *testing.T) {
	// Rows of no width take no memory, and never finish printing.
	inScratch(t, map[string]string{"p.yaml": "steps: {y: 'reshape(iota(0), [1099511627776, 0])'}\noutputs: [y]"})
	for s, word := range stopSignals {
		if signal.Ignored(s) {
			continue // The command would inherit that.
		}
		shell, printed := process(t, `exec "$0" run p.yaml --device cpu --out y.csv`)
		require.NoError(t, shell.Start())
		require.Eventually(t, func() bool { return hiddenFiles() != nil }, time.Minute, time.Millisecond)
		require.NoError(t, shell.Process.Signal(s))
		assert.EqualError(t, shell.Wait(), fmt.Sprint("exit status ", 128+int(s)))
		assert.Equal(t, "weft: "+word+"\n", printed.String())
		assert.Empty(t, hiddenFiles())
		assert.NoFileExists(t, "y.csv")
	}
}

func TestACommandThatWaitsForInputCanBeStoppedButHeedsNohup(t *testing.T) {
	inScratch(t, map[string]string{"p.yaml": centred})
	require.NoError(t, syscall.Mkfifo("pipe.csv", 0o600))
	shell, _ := process(t, `trap "" HUP; exec "$0" run p.yaml --device cpu --in pipe.csv`)
	require.NoError(t, shell.Start())
	pipe, err := os.OpenFile("pipe.csv", os.O_WRONLY, 0) // This waits for the command to open it.
	require.NoError(t, err)
	defer pipe.Close()
	require.NoError(t, errors.Join(shell.Process.Signal(syscall.SIGHUP), shell.Process.Signal(syscall.SIGTERM)))
	assert.EqualError(t, shell.Wait(), "exit status 143")
}

func TestALargeOutputIsNotCopied(t *testing.T) {
	const outputBytes = 64 << 20
	inScratch(t, map[string]string{"p.yaml": "steps: {y: iota(8388608)}\noutputs: [y]"})
	for _, flag := range []string{"", "--out y.npy", "--out y.npz", "--out y.arrow"} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		assert.Contains(t, output(t, "run p.yaml --device cpu "+flag), "i64[8388608]")
		runtime.ReadMemStats(&after)
		assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(outputBytes/4), flag)
	}
}
