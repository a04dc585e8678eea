package clib

import (
	"embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

//go:embed include
var embeddedHeaders embed.FS

// writeHeaders writes slipstream.h and Slipstream.cs, which are the same for every game, and the
// game's own NAME_game.h and NameGame.cs.
func writeHeaders(directory string, game *Game, types []cType) error {
	files := map[string][]byte{game.Name + "_game.h": generateCHeader(game, types), toPascalCase(splitWords(game.Name)) + "Game.cs": generateCSharpFile(game, types)}
	err := os.MkdirAll(directory, 0o777)
	for _, name := range []string{"slipstream.h", "Slipstream.cs"} {
		files[name], _ = embeddedHeaders.ReadFile("include/" + name) // The file is embedded.
	}
	for name, text := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(directory, name), text, 0o666))
	}
	return err
}

// indexConstantWords returns the name of the constant for t.index. It is nil for a state type,
// whose kind's constant is declared with the input type.
func (t cType) indexConstantWords() []string {
	return map[string][]string{"input": append([]string{"kind"}, splitWords(t.owner)...), "effect": append([]string{"effect"}, splitWords(t.owner)...)}[t.role]
}

func generateCHeader(game *Game, types []cType) []byte {
	prefix := strings.ToUpper(game.Name)
	text := fmt.Appendf(nil, `/* Generated from the game's Go types. Do not edit. A bool is a uint8_t. */
#ifndef %[1]s_GAME_H
#define %[1]s_GAME_H

#include <assert.h>
#include "slipstream.h"

#define %[1]s_LAYOUT 0x%08[2]xu
`, prefix, computeLayoutChecksum(types))
	for _, t := range types {
		if t.indexConstantWords() != nil {
			text = fmt.Appendf(text, "\nenum { %s_%s = %d };\n", prefix, strings.ToUpper(strings.Join(t.indexConstantWords(), "_")), t.index)
		}
		if name := game.Name + "_" + strings.Join(t.nameWords(), "_"); t.goType.Size() > 0 {
			text = fmt.Appendf(text, "\ntypedef %s;\nstatic_assert(sizeof(%s) == %d, \"the size must match the Go type\");\n", formatCDeclaration(t.goType, name, ""), name, t.goType.Size())
		}
	}
	return append(text, "\n#endif\n"...)
}

func generateCSharpFile(game *Game, types []cType) []byte {
	const importTemplate = "[DllImport(Library, CallingConvention = C, EntryPoint = \"slipstream_%s\")]\n        static extern int"
	var structs, native strings.Builder
	for _, t := range types {
		if t.indexConstantWords() != nil {
			fmt.Fprintf(&native, "\n        public const int %s = %d;\n", toPascalCase(t.indexConstantWords()), t.index)
		}
		name, size := toPascalCase(t.nameWords()), t.goType.Size()
		if size == 0 {
			continue
		}
		fmt.Fprintf(&structs, "    [StructLayout(LayoutKind.Explicit, Size = %d)]\n    public struct %s\n    {\n        %s\n    }\n\n",
			size, name, strings.Join(formatCSharpMembers(t.goType, "", 0), "\n        "))
		switch t.role {
		case "input":
			fmt.Fprintf(&native, "\n        "+importTemplate+` SetInput(ulong client, ulong entity, ref %[2]s input, int size);
        public static int SetInput(ulong client, ulong entity, %[2]s input) { return SetInput(client, entity, ref input, %[3]d); }
`, "set_input", name, size)
		case "state":
			fmt.Fprintf(&native, "\n        "+importTemplate+` States(ulong client, int kind, [Out] ulong[] entities, [Out] %[2]s[] states, int size, int capacity);
        public static int States(ulong client, ulong[] entities, %[2]s[] states) { return States(client, %[4]d, entities, states, %[3]d, Math.Min(entities.Length, states.Length)); }
`, "states", name, size, t.index)
		}
	}
	return fmt.Appendf(nil, `// Generated from the game's Go types. Do not edit. A bool is a byte.
using System;
using System.Runtime.InteropServices;

namespace Slipstream
{
%s    public static partial class Native
    {
#if UNITY_IOS && !UNITY_EDITOR
        const string Library = "__Internal";
#else
        const string Library = %q;
#endif
        public const uint Layout = 0x%08x;
%s    }
}
`, &structs, game.Name, computeLayoutChecksum(types), &native)
}
