package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"sync"
	"syscall"

	"github.com/weft/weft/internal/safefile"
)

// stopSignals lists the signals that end the command, with what it then says.
var stopSignals = map[syscall.Signal]string{
	syscall.SIGINT:  "interrupted",
	syscall.SIGTERM: "terminated",
	syscall.SIGHUP:  "hung up",
}

// writing is held while hidden, partly written files exist.
var writing sync.Mutex

// writeFiles writes the files whole or not at all, even if a signal ends the command.
func writeFiles(ctx context.Context, files []safefile.File) error {
	writing.Lock()
	defer writing.Unlock()
	return safefile.WriteAll(ctx, files)
}

// untilSignal returns the exit status of work, or the shell's usual status for a signal that comes first.
// After a signal it waits only for writeFiles to clean up, since work may be blocked, as on a pipe.
func untilSignal(stderr io.Writer, work func(context.Context) int) int {
	signals := make(chan os.Signal, 1)
	for s := range stopSignals {
		if !signal.Ignored(s) { // as under nohup
			signal.Notify(signals, s)
		}
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	done := make(chan int, 1)
	go func() { done <- work(ctx) }()
	select {
	case status := <-done:
		return status
	case received := <-signals:
		cancel()
		writing.Lock() // for good: the process is about to exit
		s := received.(syscall.Signal)
		fmt.Fprintln(stderr, "weft:", stopSignals[s])
		return exitSignal + int(s)
	}
}
