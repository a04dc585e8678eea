package workerpool

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// countingJob counts its calls by task and by worker. It has no locks, so the race detector reports any
// task or worker index that two goroutines share.
type countingJob struct {
	callsByTask, callsByWorker []int
	panickingTask              int // -1 for none
}

func (j *countingJob) RunTask(workerIndex, taskIndex int) {
	j.callsByTask[taskIndex]++
	j.callsByWorker[workerIndex]++
	if taskIndex == j.panickingTask {
		panic("task failure")
	}
}

func TestEachTaskRunsOnce(t *testing.T) {
	for _, workerCount := range []int{1, 2, 7} {
		pool := New(workerCount)
		for taskCount := range 200 {
			job := &countingJob{make([]int, taskCount), make([]int, workerCount), -1}
			pool.Run(job, taskCount)
			require.Equal(t, slices.Repeat([]int{1}, taskCount), job.callsByTask)
		}
	}
}

func TestPanicPropagatesAfterAllTasksFinish(t *testing.T) {
	const taskCount = 64
	pool := New(3)
	for panickingTask := range taskCount {
		job := &countingJob{make([]int, taskCount), make([]int, 3), panickingTask}
		require.PanicsWithValue(t, "task failure", func() { pool.Run(job, taskCount) })
		require.Equal(t, slices.Repeat([]int{1}, taskCount), job.callsByTask)
	}
	require.NotPanics(t, func() { pool.Run(&countingJob{make([]int, taskCount), make([]int, 3), -1}, taskCount) })
}
