package main

const (
	featuresPackage   = "./bench/features"
	featureFullFlags  = "-benchtime 200ms"
	featureShortFlags = "-benchtime 1x -short"
)

func newPerItemRow(label, name string) benchmarkRow { return benchmarkRow{label, name, "ns/item", 1} }

var worldBenchmarks = benchmarkSection{featuresPackage, featureFullFlags, featureShortFlags, []benchmarkTable{
	{"ns, by car count", []benchmarkRow{
		newPerItemRow("Step, per car", "Step"),
		newPerItemRow("Step with 20 tunings, per car", "TwentyTunings"),
		newPerItemRow("Step with a random half despawned, per remaining car", "HalfDespawned"),
		newPerItemRow("Step and one ray cast per car, per car", "Queries/ray"),
		newPerItemRow("Step and one overlap query per car, per car", "Queries/overlap"),
		newPerItemRow("Save and restore a snapshot, per car", "SaveAndRestore"),
		newPerItemRow("Set one input", "SetInput"),
		newPerItemRow("Read one state", "ReadState"),
		newPerItemRow("Despawn and spawn one car, with its tuning", "SpawnAndDespawn"),
	}},
	{"ns/car/tick, by car count", []benchmarkRow{newPerItemRow("A pile of cars, ten deep", "CarPile")}},
	{"ns/car/tick", []benchmarkRow{newPerItemRow("1,024 cars on a mesh of a million triangles", "MillionTriangles/step")}},
}}

var serverBenchmarks = benchmarkSection{featuresPackage, featureFullFlags, featureShortFlags, []benchmarkTable{
	{"ns, by car count", []benchmarkRow{
		newPerItemRow("Tick with server-generated inputs, per car", "ServerTick/gathered"),
		newPerItemRow("Tick and one `OfferInput` per car, per car", "ServerTick/seated"),
		newPerItemRow("Tick and one lag-compensated ray cast per car, per car", "CastRayAt"),
		newPerItemRow("Tick and one event per car, per car", "Events"),
		newPerItemRow("Read one state from history", "StateAt"),
		newPerItemRow("Despawn and spawn one car", "ServerSpawnAndDespawn"),
		newPerItemRow("Change one seat's driver", "TakeSeat"),
		newPerItemRow("Export and import one car", "ExportAndImport"),
	}},
	{"ns/car/tick, by car count", []benchmarkRow{
		newPerItemRow("Tick while recording", "Recording/write"),
		newPerItemRow("Playback", "Recording/play"),
	}},
}}

var replicationBenchmarks = benchmarkSection{featuresPackage, featureFullFlags, featureShortFlags, []benchmarkTable{
	{"ns/car, by relevant car count", []benchmarkRow{
		{"Server tick, with encoding", "Replication/100ms", "server-ns", 1},
		{"Client tick at a 100 ms round trip, with decoding and rollback", "Replication/100ms", "client-ns", 1},
		{"Client tick at a 300 ms round trip", "Replication/300ms", "client-ns", 1},
		{"Smoothing and reading the poses for one frame", "Replication/100ms", "draw-ns", 1},
		newPerItemRow("Joining, server and client together", "Join"),
	}},
}}

var cLibraryBenchmarks = benchmarkSection{"./clib", "-benchtime 3x", "-benchtime 1x", []benchmarkTable{
	{"Client frame", []benchmarkRow{
		{"Through Go, µs", "Frame", "ns/Go-frame", 1e-3},
		{"Through the C library, µs", "Frame", "ns/C-frame", 1e-3},
		{"Median ratio, C to Go", "Frame", "C/Go", 1},
	}},
}}

var memoryBenchmarks = benchmarkSection{featuresPackage, "-benchtime 1x", featureShortFlags, []benchmarkTable{
	{"Heap bytes/car, by car count", []benchmarkRow{
		{"World", "Memory", "B/car", 1},
		{"Server, without history", "ServerMemory", "B/car", 1},
		{"Each tick of history", "ServerMemory", "B/car/tick", 1},
	}},
}}

var loadingBenchmarks = benchmarkSection{"./physics/track", "-benchtime 1x", "-benchtime 1x -skip '/(200km|4999122)'", []benchmarkTable{
	{"Centre line, by length", newLoadingRows("LoadCircuit")},
	{"OBJ, by triangle count", newLoadingRows("LoadOBJ")},
}}

func newLoadingRows(name string) []benchmarkRow {
	return []benchmarkRow{{"Time, s", name, "ns/op", 1e-9}, {"Total allocated, MB", name, "B/op", 1e-6}}
}
