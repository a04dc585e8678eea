package ir

import (
	"fmt"
	"reflect"
	"sync"
	"unsafe"
)

// activeProgram is the program being traced. Operations on symbolic values append to it.
var (
	activeProgram *Program
	traceMutex    sync.Mutex
)

// usageError is the panic value for an invalid kernel. Trace converts it to an error.
type usageError struct{ error }

// ParamBinding holds the parameter index of a kernel.Table, Rows or Words. bindParam requires
// it to be the last field of those types, and a [0]T to be the first field of the generic
// ones.
type ParamBinding struct{ param int }

// IndirectParam is implemented by the parameter types that contain a ParamBinding.
type IndirectParam interface{ ParamKind(ParamBinding) ParamKind }

// Trace calls function with symbolic arguments, and returns the operations that it performed
// as a program without dead code.
func Trace(name string, function reflect.Value) (program *Program, err error) {
	traceMutex.Lock()
	activeProgram = &Program{Name: name}
	defer func() {
		activeProgram = nil
		traceMutex.Unlock()
		switch recovered := recover().(type) {
		case nil:
		case usageError:
			err = fmt.Errorf("kernel %s: %w", name, recovered.error)
		default:
			panic(recovered)
		}
	}()

	if function.Kind() != reflect.Func || function.Type().NumOut() > 0 || function.Type().NumIn() > MaxParams {
		panic(usageError{fmt.Errorf("must be a function with no results and at most %d parameters", MaxParams)})
	}
	args := make([]reflect.Value, function.Type().NumIn())
	for i := range args {
		args[i] = bindParam(function.Type().In(i), i)
	}
	function.Call(args)
	for i, param := range activeProgram.Params {
		if param.Kind == BlockParam {
			storeModifiedColumns(i, args[i].UnsafePointer())
		}
	}
	program = activeProgram.Rewrite(activeProgram.LiveNodes(), (*Program).Add)
	return program, validateProgram(program)
}

// bindParam declares parameter i, of type t, and returns its symbolic argument.
func bindParam(t reflect.Type, i int) reflect.Value {
	if indirect, ok := reflect.Zero(t).Interface().(IndirectParam); ok && t.Kind() == reflect.Struct {
		param := Param{Kind: indirect.ParamKind(ParamBinding{}), WordCount: 1}
		if param.Kind != WordsParam {
			param.Type = t.Field(0).Type.Elem()
			param.WordCount = (len(FlattenType(param.Type)) + 3) &^ 3
		}
		activeProgram.Params = append(activeProgram.Params, param)
		arg := reflect.New(t)
		*(*ParamBinding)(unsafe.Add(arg.UnsafePointer(), t.Field(t.NumField()-1).Offset)) = ParamBinding{i}
		return arg.Elem()
	}
	if t.Kind() == reflect.Pointer {
		activeProgram.Params = append(activeProgram.Params, Param{BlockParam, t.Elem(), Lanes * len(FlattenType(t.Elem()))})
		arg := reflect.New(t.Elem())
		fillWithLoads(t.Elem(), arg.UnsafePointer(), Node{Op: Column, Param: i}, Lanes)
		return arg
	}
	activeProgram.Params = append(activeProgram.Params, Param{UniformParam, t, len(FlattenType(t))})
	arg := reflect.New(t)
	fillWithLoads(t, arg.UnsafePointer(), Node{Op: Uniform, Param: i}, 1)
	return arg.Elem()
}

// FlattenType returns the element type of each lane value in t, in memory order.
func FlattenType(t reflect.Type) []Type {
	if laneType, ok := classifyLaneType(t); ok {
		return []Type{laneType}
	}
	var laneTypes []Type
	switch t.Kind() {
	case reflect.Struct:
		for field := range t.Fields() {
			laneTypes = append(laneTypes, FlattenType(field.Type)...)
		}
	case reflect.Array:
		for range t.Len() {
			laneTypes = append(laneTypes, FlattenType(t.Elem())...)
		}
	default:
		panic(usageError{fmt.Errorf("type %s is not composed of kernel.Float, Int and Mask", t)})
	}
	return laneTypes
}

// classifyLaneType returns the element type of t, and whether t is a kernel.Float, Int or
// Mask.
func classifyLaneType(t reflect.Type) (Type, bool) {
	if t.Kind() != reflect.Array || t.Len() != Lanes {
		return 0, false
	}
	laneType, ok := map[reflect.Kind]Type{reflect.Float32: Float, reflect.Int32: Int, reflect.Uint32: Mask}[t.Elem().Kind()]
	return laneType, ok
}

// fillWithLoads sets each lane value of the t at memory to a symbolic copy of load.
// Consecutive loads are stride words apart.
func fillWithLoads(t reflect.Type, memory unsafe.Pointer, load Node, stride int) {
	laneTypes := FlattenType(t)
	values := unsafe.Slice((*Value)(memory), len(laneTypes))
	for i, laneType := range laneTypes {
		load.Type, load.Imm = laneType, uint32(i*stride)
		values[i] = newSymbol(activeProgram.Add(load))
	}
}

// storeModifiedColumns traces a store for each column of block that the kernel assigned.
func storeModifiedColumns(param int, block unsafe.Pointer) {
	laneTypes := FlattenType(activeProgram.Params[param].Type)
	for i, value := range unsafe.Slice((*Value)(block), len(laneTypes)) {
		column := Node{Op: Column, Type: laneTypes[i], Param: param, Imm: uint32(i * Lanes)}
		if value == newSymbol(activeProgram.Add(column)) {
			continue
		}
		column.Op = StoreColumn
		if column.Type == Mask {
			column.Op = StoreMask
		}
		traceNode(column, Operand{column.Type, value})
	}
}

// GatherRecord traces the load of the T at index in a table. The index is clamped as an
// unsigned integer.
func GatherRecord[T any](source ParamBinding, index Value) (result T) {
	maxIndex := newSymbol(traceNode(Node{Op: MaxIndex, Type: Int, Param: source.param}))
	offset := traceNode(Node{Op: UintMin, Type: Int}, Operand{Int, index}, Operand{Int, maxIndex})
	if wordCount := activeProgram.Params[source.param].WordCount; wordCount > 1 {
		stride := activeProgram.Add(Node{Op: Const, Type: Int, Imm: uint32(wordCount)})
		offset = activeProgram.Add(Node{Op: IntMul, Type: Int}.WithArgs(offset, stride))
	}
	fillWithLoads(reflect.TypeFor[T](), unsafe.Pointer(&result), Node{Op: Gather, Param: source.param}.WithArgs(offset), 1)
	return result
}

// LoadRecord traces the load of each lane's record from a Rows parameter.
func LoadRecord[T any](source ParamBinding) (result T) {
	fillWithLoads(reflect.TypeFor[T](), unsafe.Pointer(&result), Node{Op: LoadRow, Param: source.param}, 1)
	return result
}

// StoreRecord traces the store of each lane's record to a Rows parameter, and zeroes its
// padding.
func StoreRecord[T any](destination ParamBinding, row T) {
	laneTypes := FlattenType(reflect.TypeFor[T]())
	values := unsafe.Slice((*Value)(unsafe.Pointer(&row)), len(laneTypes))
	for word := range activeProgram.Params[destination.param].WordCount {
		operand := Operand{Type: Int}
		if word < len(laneTypes) {
			operand = Operand{laneTypes[word], values[word]}
		}
		traceNode(Node{Op: StoreRow, Type: operand.Type, Param: destination.param, Imm: uint32(word)}, operand)
	}
}

func validateProgram(p *Program) error {
	var loadsRows [MaxParams]bool
	var rowStoreCounts [MaxParams]int
	for _, n := range p.Nodes {
		accessesMemory := n.Op == Column || n.Op == Uniform || n.Op == Gather || n.Op == LoadRow || n.Op == StoreRow
		if accessesMemory && n.Type == Mask {
			return fmt.Errorf("kernel %s: parameter %d: a Mask can only be stored, and only to a block; use an Int instead", p.Name, n.Param)
		}
		loadsRows[n.Param] = loadsRows[n.Param] || n.Op == LoadRow
		if n.Op == StoreRow {
			rowStoreCounts[n.Param]++
		}
	}
	for i, param := range p.Params {
		if rowStoreCounts[i] > 0 && (loadsRows[i] || rowStoreCounts[i] > param.WordCount) {
			return fmt.Errorf("kernel %s: parameter %d: Rows may be either loaded or stored once, but not both", p.Name, i)
		}
	}
	if len(p.Nodes) == 0 {
		return fmt.Errorf("kernel %s has no output; pass the blocks that it modifies by pointer", p.Name)
	}
	return nil
}
