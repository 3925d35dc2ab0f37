package harness

import (
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"
)

// A Process is one row of the system's process table.
type Process struct {
	PID, Parent int
	Zombie      bool
	Command     string // with its arguments
}

// Processes lists every process.
func Processes() ([]Process, error) {
	out, err := exec.Command("ps", "-axww", "-o", "pid=,ppid=,stat=,args=").Output()
	if err != nil {
		return nil, fmt.Errorf("ps: %w", err)
	}
	var all []Process
	for line := range strings.Lines(string(out)) {
		fields := strings.Fields(line)
		if len(fields) < 4 {
			continue
		}
		pid, _ := strconv.Atoi(fields[0])
		parent, _ := strconv.Atoi(fields[1])
		all = append(all, Process{PID: pid, Parent: parent, Zombie: fields[2][0] == 'Z', Command: strings.Join(fields[3:], " ")})
	}
	return all, nil
}

// Tree lists the process root and its descendants, parents first. It is empty if root has gone.
func Tree(root int) ([]Process, error) {
	all, err := Processes()
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(all, func(p Process) bool { return p.PID == root })
	if at < 0 {
		return nil, nil
	}
	tree := []Process{all[at]}
	for i := 0; i < len(tree); i++ {
		for _, p := range all {
			if p.Parent == tree[i].PID {
				tree = append(tree, p)
			}
		}
	}
	return tree, nil
}
