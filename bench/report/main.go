// Command report runs the benchmarks and rewrites the tables of docs/performance.md.
//
//	go run ./bench/report [-short] [SECTION...]
//
// With no arguments it regenerates every section. Each section records its machine, its commit and the
// commands that measured it. A section that fails keeps its previous content, and the exit status is 1.
// The section scenes has the requirements of bench/peers.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// documentPath is relative to the module root.
const documentPath = "docs/performance.md"

// section is one generated part of the document.
type section struct {
	name    string
	measure func(*runner) (markdown string, err error)
}

// sections lists every generated part. The document must have a pair of markers for each; see replaceSection.
var sections = []section{
	{"scenes", measureScenes},
	{"workers", measureWorkers},
	{"race", measureRaces},
	{"open-world", measureOpenWorld},
	{"host", measureHost},
	{"world", worldBenchmarks.measure},
	{"server", serverBenchmarks.measure},
	{"replication", replicationBenchmarks.measure},
	{"c-library", cLibraryBenchmarks.measure},
	{"memory", memoryBenchmarks.measure},
	{"loading", loadingBenchmarks.measure},
}

func main() {
	isShort := flag.Bool("short", false, "make small, brief runs that only test this command, and mark the tables so")
	flag.Usage = func() {
		log.Printf("usage: go run ./bench/report [-short] [SECTION...]\nsections: %s", formatSectionNames())
		flag.PrintDefaults()
	}
	log.SetFlags(0)
	flag.Parse()
	if err := updateDocument(flag.Args(), *isShort); err != nil {
		log.Fatal(err)
	}
}

func formatSectionNames() string {
	return strings.Join(mapSlice(sections, func(s section) string { return s.name }), ", ")
}

// selectSections returns the sections with the given names, or all sections if names is empty.
func selectSections(names []string) ([]section, error) {
	if len(names) == 0 {
		return sections, nil
	}
	var selected []section
	for _, name := range names {
		index := slices.IndexFunc(sections, func(s section) bool { return s.name == name })
		if index < 0 {
			return nil, fmt.Errorf("unknown section %q; the sections are %s", name, formatSectionNames())
		}
		selected = append(selected, sections[index])
	}
	return selected, nil
}

func updateDocument(sectionNames []string, isShort bool) (err error) {
	selected, err := selectSections(sectionNames)
	if err != nil {
		return err
	}
	machine, err := describeMachine()
	if err != nil {
		return err
	}
	moduleRoot, err := findModuleRoot()
	if err != nil {
		return err
	}
	temporaryDirectory, err := os.MkdirTemp("", "slipstream-report")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(temporaryDirectory)) }()
	for _, s := range selected {
		start := time.Now()
		log.Printf("%s: measuring", s.name)
		r := &runner{moduleRoot: moduleRoot, temporaryDirectory: temporaryDirectory, isShort: isShort}
		if sectionErr := updateSection(s, r, machine); sectionErr != nil {
			log.Printf("%s: %v", s.name, sectionErr)
			err = errors.Join(err, fmt.Errorf("section %s was not updated", s.name))
			continue
		}
		log.Printf("%s: updated in %v", s.name, time.Since(start).Round(time.Second))
	}
	return err
}

func updateSection(s section, r *runner, machine string) error {
	revision, err := readRevision(r.moduleRoot)
	if err != nil {
		return err
	}
	tables, err := s.measure(r)
	if err != nil {
		return err
	}
	finalRevision, err := readRevision(r.moduleRoot)
	if err != nil {
		return err
	}
	if finalRevision != revision {
		return fmt.Errorf("the checkout changed from %s to %s during the measurement", revision, finalRevision)
	}
	path := filepath.Join(r.moduleRoot, documentPath)
	document, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	updated, err := replaceSection(string(document), s.name, tables+"\n"+formatProvenance(machine, revision, r.isShort, r.commandLines))
	if err != nil {
		return err
	}
	return os.WriteFile(path, []byte(updated), 0o644)
}
