// Joins a kart server, and drives around the circular track until a boost is confirmed.
// In Unity, call UpdateFrame from Update.
// Usage: Drive.exe ADDRESS TOKEN FINGERPRINT
using System;
using System.Diagnostics;
using System.Text;
using System.Threading;
using Slipstream;

class Drive
{
    const double TrackRadius = 40;

    static ulong client;
    static readonly ulong[] ownEntities = new ulong[1], entities = new ulong[32];
    static readonly Pose[] poses = new Pose[32];
    static readonly KartState[] karts = new KartState[32];
    static readonly byte[] eventData = new byte[1024];
    static bool boostConfirmed;

    static int CheckResult(int result)
    {
        if (result < 0) throw new Exception((Error)result + ": " + Native.LastError(client));
        return result;
    }

    static void UpdateFrame(double seconds)
    {
        CheckResult(Native.Advance(client, seconds));
        Event polled;
        while (CheckResult(Native.Poll(client, out polled, eventData, eventData.Length)) == 1) HandleEvent(polled);
        CheckResult(Native.Poses(client, poses, poses.Length));
        if (CheckResult(Native.Driving(client, ownEntities, 1)) == 0) return;

        // Steer so that the point 8 m ahead stays on the centre line.
        Pose ownPose = Array.Find(poses, pose => pose.Entity == ownEntities[0]);
        double heading = 2 * Math.Atan2(ownPose.RotationY, ownPose.RotationW), x = ownPose.X + 8 * Math.Sin(heading), z = ownPose.Z + 8 * Math.Cos(heading);
        CheckResult(Native.SetInput(client, ownEntities[0], new KartInput { Throttle = 1, Steer = (float)(0.4 * (TrackRadius - Math.Sqrt(x * x + z * z))) }));
    }

    static void HandleEvent(Event polled)
    {
        if (polled.Type == EventType.Entered && polled.Index == Native.KindKart)
        {
            byte[] greeting = Encoding.UTF8.GetBytes("grüß dich");
            CheckResult(Native.Send(client, greeting, greeting.Length));
        }
        if (polled.Type == EventType.Message) Console.WriteLine("the room says: " + Encoding.UTF8.GetString(eventData, 0, polled.Size).Length + " characters");
        if (polled.Type == EventType.EffectConfirmed && polled.Index == Native.EffectBoost)
        {
            Console.WriteLine("boost at " + Math.Round(Native.Read<BoostEffect>(eventData).Speed) + " m/s");
            boostConfirmed = true;
        }
    }

    static int Main(string[] args)
    {
        CheckResult(Native.Create(Native.Layout, out client));
        var join = new Join { Address = args[0], Token = args[1], Fingerprint = args[2] };
        CheckResult(Native.Connect(client, ref join));
        for (var clock = Stopwatch.StartNew(); !boostConfirmed && clock.Elapsed.TotalSeconds < 60; Thread.Sleep(8)) UpdateFrame(clock.Elapsed.TotalSeconds);

        Status status;
        CheckResult(Native.GetStatus(client, out status));
        CheckResult(Native.States(client, entities, karts));
        Console.WriteLine("{0}, still boosted: {1}, divergences: {2}", status.Phase, karts[0].Speed > 20, status.Divergences);
        CheckResult(Native.Destroy(client));
        return boostConfirmed && status.Divergences == 0 ? 0 : 1;
    }
}
