// Package workerpool is a work-stealing parallel-for.
package workerpool

import (
	"runtime"
	"sync/atomic"
	"time"
)

// idleTimeout is how long a worker goroutine spins for another job before it exits. Waking a core takes
// tens of microseconds, which is a large fraction of a step. Because workers exit, a pool needs no Close.
const idleTimeout = 300 * time.Microsecond

// Job is a parallel loop. Concurrent calls of RunTask have different values of workerIndex.
type Job interface {
	RunTask(workerIndex, taskIndex int)
}

// Pool consists of the calling goroutine, which is worker 0, and goroutines that it starts on demand.
type Pool struct {
	workers        []worker
	job            Job
	generation     atomic.Uint64 // incremented for each job
	remainingTasks atomic.Int64
	taskPanic      atomic.Pointer[recoveredPanic]
}

// recoveredPanic carries the panic of a task to the goroutine that called Run.
type recoveredPanic struct{ rethrow func() }

type worker struct {
	// taskRange holds the start (high 32 bits) and the end of the worker's unclaimed tasks. A worker gets
	// the same range in each job, so that the tasks' data is still in its cache.
	taskRange atomic.Uint64
	running   atomic.Bool
	run       func()    // allocated once, so that starting the goroutine allocates nothing
	_         [104]byte // padding against false sharing
}

// New returns a pool of workerCount workers. It starts no goroutine until a job needs one.
func New(workerCount int) *Pool {
	p := &Pool{workers: make([]worker, workerCount)}
	for i := range p.workers {
		p.workers[i].run = func() { p.runWorker(i) }
	}
	return p
}

// WorkerCount returns the number of workers, including the calling goroutine.
func (p *Pool) WorkerCount() int { return len(p.workers) }

// Run runs tasks 0 to taskCount-1 of job, and returns when all have finished. It starts at most one
// worker for every two tasks. If a task panics, Run panics with the same value.
func (p *Pool) Run(job Job, taskCount int) {
	if len(p.workers) == 1 || taskCount < 4 {
		for task := range taskCount {
			job.RunTask(0, task)
		}
		return
	}
	activeCount := min(len(p.workers), taskCount/2)
	p.job = job
	p.remainingTasks.Store(int64(taskCount))
	for i := range activeCount {
		p.workers[i].taskRange.Store(uint64(taskCount*i/activeCount)<<32 | uint64(taskCount*(i+1)/activeCount))
	}
	p.generation.Add(1)
	for i := 1; i < activeCount; i++ {
		if w := &p.workers[i]; !w.running.Swap(true) {
			go w.run()
		}
	}
	p.runTasks(0)
	for spinCount := 1; p.remainingTasks.Load() > 0; spinCount++ {
		if spinCount%1024 == 0 {
			runtime.Gosched()
		}
	}
	if recovered := p.taskPanic.Swap(nil); recovered != nil {
		recovered.rethrow()
	}
}

// runTasks claims tasks from the front of the worker's own range, and then steals from the back of the others.
func (p *Pool) runTasks(workerIndex int) {
	var claimedCount int64
	defer func() {
		if value := recover(); value != nil {
			p.taskPanic.Store(&recoveredPanic{func() { panic(value) }})
			defer p.runTasks(workerIndex)
		}
		p.remainingTasks.Add(-claimedCount)
	}()
	for offset := range p.workers {
		taskRange := &p.workers[(workerIndex+offset)%len(p.workers)].taskRange
		for current := taskRange.Load(); uint32(current>>32) < uint32(current); current = taskRange.Load() {
			task, remaining := current>>32, current+1<<32
			if offset > 0 {
				task, remaining = uint64(uint32(current))-1, current-1
			}
			if taskRange.CompareAndSwap(current, remaining) {
				claimedCount++
				p.job.RunTask(workerIndex, int(task))
			}
		}
	}
}

func (p *Pool) runWorker(workerIndex int) {
	const maxSpinCount = 1 << 24 // ends the worker under a virtual clock, which does not advance while it spins
	var lastGeneration uint64
	for idleSince, spinCount := time.Now(), 1; ; spinCount++ {
		if generation := p.generation.Load(); generation != lastGeneration {
			lastGeneration = generation
			p.runTasks(workerIndex)
			idleSince, spinCount = time.Now(), 0
		} else if spinCount%4096 == 0 {
			if time.Since(idleSince) > idleTimeout || spinCount > maxSpinCount {
				p.workers[workerIndex].running.Store(false)
				return
			}
			runtime.Gosched()
		}
	}
}
