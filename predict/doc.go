// Package predict is server-authoritative rollback netcode: a server, and clients that predict its world.
// Both take packets as bytes and time as an argument, so they work with any transport and any clock.
// Packages host and join run them over QUIC.
//
//   - Define the game: [NewRules], then [Define] for each kind of entity.
//   - Run the server: [NewServer], [Server.Connect], [Server.Receive], [Server.Advance].
//   - Give players input authority: [Server.SetDriver], [Server.TakeSeat].
//   - Interest management: [ServerSettings], [Server.Watch].
//   - Change the game from the server: [Server.Body], [Kind.Edit], [RegisterEvent].
//   - Lag compensation: [Kind.StateAt], [Server.CastRayAt].
//   - Moving reference frames, entity migration and other engines: [Container], [Server.Export], [Rules.UseEngine].
//   - Record a match: [Server.Record], [OpenRecording].
//   - Run a client: [NewClient], [Client.Receive], [Kind.SetInput], [Client.Advance].
//   - Render it: [Client.Draw], [Client.DrawnPoses], [RegisterEffect].
//   - Monitor prediction: [Client.Stats], [Client.CorrectionStats], [Server.EntityStats].
//
// A Server or a Client is for one goroutine at a time. Rules can be shared.
package predict
