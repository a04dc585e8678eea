// Slipstream's predicting client, for C# by P/Invoke. slipstream.h documents each call.
// Every type is blittable, so arrays are pinned and not copied, and no unsafe code is needed.
using System;
using System.Runtime.InteropServices;
using System.Text;

namespace Slipstream
{
    public enum Error { BadHandle = -1, BadArgument = -2, NoWorld = -3, NoEntity = -4, Disconnected = -5, Failed = -6, TooSmall = -7, Panicked = -8 }
    public enum Phase { Idle, Connecting, Waiting, Playing }
    public enum EventType { World = 1, Lobby, Entered, Left, DriverChanged, EffectStarted, EffectConfirmed, EffectCancelled, Message }

    [StructLayout(LayoutKind.Sequential)]
    public struct Join
    {
        [MarshalAs(UnmanagedType.LPUTF8Str)] public string Address, Room, Token, Player, Fingerprint, Roots;
    }

    [StructLayout(LayoutKind.Sequential)]
    public struct Status
    {
        public long Tick, ConfirmedTick;
        public double RoundTrip;
        public Phase Phase;
        public uint Player;
        public int Corrections, Divergences, Resyncs, EventsDropped;
    }

    [StructLayout(LayoutKind.Sequential)]
    public struct Pose
    {
        public ulong Entity;
        public double X, Y, Z;
        public float RotationX, RotationY, RotationZ, RotationW;
    }

    [StructLayout(LayoutKind.Sequential)]
    public struct Wheel { public float X, Y, Z, Angle, Spin, Load, Slip; }

    [StructLayout(LayoutKind.Sequential)]
    public struct Car
    {
        public ulong Entity;
        public Wheel FrontLeft, FrontRight, RearLeft, RearRight;
        public float Speed, Rpm, Steering;
        public int Gear;
    }

    [StructLayout(LayoutKind.Sequential)]
    public struct Event
    {
        public ulong Entity, Serial;
        public EventType Type;
        public int Index, Variant;
        public uint Driver;
        public int Size, Unused;
    }

    // The game's generated file has the rest of this class: the library's name, and a call for each of its types.
    public static partial class Native
    {
        const CallingConvention C = CallingConvention.Cdecl;

        [DllImport(Library, CallingConvention = C, EntryPoint = "slipstream_create")] public static extern int Create(uint layout, out ulong client);
        [DllImport(Library, CallingConvention = C, EntryPoint = "slipstream_destroy")] public static extern int Destroy(ulong client);
        [DllImport(Library, CallingConvention = C, EntryPoint = "slipstream_last_error")] static extern int LastError(ulong client, [Out] byte[] text, int capacity);
        [DllImport(Library, CallingConvention = C, EntryPoint = "slipstream_connect")] public static extern int Connect(ulong client, ref Join join);
        [DllImport(Library, CallingConvention = C, EntryPoint = "slipstream_send")] public static extern int Send(ulong client, byte[] message, int size);
        [DllImport(Library, CallingConvention = C, EntryPoint = "slipstream_load")] public static extern int Load(ulong client, byte[] description, int size);
        [DllImport(Library, CallingConvention = C, EntryPoint = "slipstream_receive")] public static extern int Receive(ulong client, double seconds, byte[] packet, int size);
        [DllImport(Library, CallingConvention = C, EntryPoint = "slipstream_next_packet")] public static extern int NextPacket(ulong client, [Out] byte[] packet, int capacity);
        [DllImport(Library, CallingConvention = C, EntryPoint = "slipstream_driving")] public static extern int Driving(ulong client, [Out] ulong[] entities, int capacity);
        [DllImport(Library, CallingConvention = C, EntryPoint = "slipstream_advance")] public static extern int Advance(ulong client, double seconds);
        [DllImport(Library, CallingConvention = C, EntryPoint = "slipstream_get_status")] public static extern int GetStatus(ulong client, out Status status);
        [DllImport(Library, CallingConvention = C, EntryPoint = "slipstream_poses")] public static extern int Poses(ulong client, [Out] Pose[] poses, int capacity);
        [DllImport(Library, CallingConvention = C, EntryPoint = "slipstream_cars")] public static extern int Cars(ulong client, [Out] Car[] cars, int capacity);
        [DllImport(Library, CallingConvention = C, EntryPoint = "slipstream_poll")] public static extern int Poll(ulong client, out Event polled, [Out] byte[] data, int capacity);

        public static string LastError(ulong client)
        {
            var text = new byte[4096];
            return Encoding.UTF8.GetString(text, 0, Math.Min(LastError(client, text, text.Length), text.Length - 1));
        }

        // Reads an effect's value struct from the data that Poll returned.
        public static T Read<T>(byte[] data) where T : struct
        {
            if (data.Length < Marshal.SizeOf(typeof(T))) throw new ArgumentException("data has " + data.Length + " bytes, fewer than the size of " + typeof(T).Name + ".");
            var pin = GCHandle.Alloc(data, GCHandleType.Pinned);
            try { return (T)Marshal.PtrToStructure(pin.AddrOfPinnedObject(), typeof(T)); } finally { pin.Free(); }
        }
    }
}
