package main

import (
	"errors"
	"runtime"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/prometheus/procfs"
)

const (
	sampleInterval = 100 * time.Millisecond
	clockTick      = 10 * time.Millisecond // the unit of CPU time in /proc
	megabyte       = 1e6
)

// hasProc reports whether memory and CPU can be measured here.
const hasProc = runtime.GOOS == "linux"

// A tree is a process and its descendants. The zero value is empty.
type tree struct {
	root         int
	childrenOnly bool // the root is the client, which is not the target's cost
}

// members returns the processes of the trees. Its CPU time includes that of children that have ended.
func members(trees ...tree) (found []procfs.Proc, cpu time.Duration) {
	all, _ := procfs.AllProcs()
	type process struct {
		procfs.Proc
		stat procfs.ProcStat
	}
	byPID, children := map[int]process{}, map[int][]int{}
	for _, p := range all {
		if stat, err := p.Stat(); err == nil {
			byPID[p.PID], children[stat.PPID] = process{p, stat}, append(children[stat.PPID], p.PID)
		}
	}
	for _, t := range trees {
		if _, alive := byPID[t.root]; !alive {
			continue
		}
		for queue := []int{t.root}; len(queue) > 0; queue = append(queue[1:], children[queue[0]]...) {
			p := byPID[queue[0]]
			cpu += time.Duration(p.stat.CUTime+p.stat.CSTime) * clockTick
			if p.PID != t.root || !t.childrenOnly {
				found = append(found, p.Proc)
				cpu += time.Duration(p.stat.UTime+p.stat.STime) * clockTick
			}
		}
	}
	return found, cpu
}

func cpuOf(trees ...tree) time.Duration {
	_, cpu := members(trees...)
	return cpu
}

func pssOf(processes []procfs.Proc) (megabytes float64) {
	for _, p := range processes {
		if rollup, err := p.ProcSMapsRollup(); err == nil { // one that has just ended holds nothing
			megabytes += float64(rollup.Pss) / megabyte
		}
	}
	return megabytes
}

// pss returns the tree's proportional set size in MB.
func (t tree) pss() (float64, error) {
	processes, _ := members(t)
	if size := pssOf(processes); size > 0 {
		return size, nil
	}
	return 0, errors.New("the memory of its processes cannot be read")
}

// ownRSS returns the resident size of the root alone, in MB.
func (t tree) ownRSS() (float64, error) {
	p, err := procfs.NewProc(t.root)
	if err != nil {
		return 0, err
	}
	rollup, err := p.ProcSMapsRollup()
	return float64(rollup.Rss) / megabyte, err
}

// ownCPU returns the CPU time of the root alone, from the scheduler's exact counts.
func (t tree) ownCPU() (total time.Duration) {
	threads, _ := procfs.AllThreads(t.root)
	for _, thread := range threads {
		if stat, err := thread.Schedstat(); err == nil {
			total += time.Duration(stat.RunningNanoseconds)
		}
	}
	return total
}

// A sample is one look at the process tree of the target that is running: a line of samples.jsonl.
type sample struct {
	At        float64 `json:"at"` // seconds into the run
	Suite     string  `json:"suite"`
	Workload  string  `json:"workload"`
	Target    string  `json:"target"`
	Processes int     `json:"processes"`
	PSS       float64 `json:"pssMB"`
	CPU       float64 `json:"cpuSeconds"` // since the tree started
}

type subject struct {
	row  row
	tree tree
}

// A sampler looks at the running target every sampleInterval.
type sampler struct {
	subject atomic.Pointer[subject]
	stop    chan struct{}
	stopped chan struct{}
	samples []sample // for reading after close
}

func startSampler(started time.Time) *sampler {
	s := &sampler{stop: make(chan struct{}), stopped: make(chan struct{})}
	go s.run(started)
	return s
}

func (s *sampler) run(started time.Time) {
	defer close(s.stopped)
	if !hasProc {
		return
	}
	// Reading PSS walks page tables for milliseconds a process. On Linux a priority belongs to one
	// thread, so this one gives way to what is being timed. It ends with the goroutine.
	runtime.LockOSThread()
	_ = syscall.Setpriority(syscall.PRIO_PROCESS, 0, 19)
	for ticks := time.Tick(sampleInterval); ; {
		select {
		case <-s.stop:
			return
		case <-ticks:
		}
		if now := s.subject.Load(); now != nil {
			at := time.Since(started).Seconds()
			if processes, cpu := members(now.tree); len(processes) > 0 {
				s.samples = append(s.samples, sample{at, now.row.Suite, now.row.Workload, now.row.Target, len(processes), pssOf(processes), cpu.Seconds()})
			}
		}
	}
}

func (s *sampler) watch(r row, t tree) { s.subject.Store(&subject{r, t}) }

// follow moves the watch to a tree that the running trial has started for itself.
func (s *sampler) follow(t tree) {
	if now := s.subject.Load(); now != nil {
		s.watch(now.row, t)
	}
}

func (s *sampler) rest() { s.subject.Store(nil) }

func (s *sampler) close() {
	close(s.stop)
	<-s.stopped
}
