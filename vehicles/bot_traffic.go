package vehicles

import (
	"math"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/physics/track"
)

// minFollowingSpeed is the lowest speed limit in m/s that traffic imposes, so that a jam cannot deadlock.
const minFollowingSpeed = 3

// avoidTraffic returns the target offset in m left of the centre line, and a speed limit in m/s. It
// evaluates each rival independently and over a short horizon, so bots can still collide.
func (b *Bot) avoidTraffic(car physics.State, speed float64, rivals []physics.State) (offset, speedLimit float64) {
	const maxPreferredOffset = 1.5 // m
	offset, speedLimit = exact.Mul(b.preferredOffset, maxPreferredOffset), b.plan.topSpeed
	if len(rivals) == 0 {
		return offset, speedLimit
	}
	line, length, own := b.plan.line, b.plan.vehicleLength, &b.trackPosition
	lateralClearance := b.plan.vehicleWidth + 0.5
	station, searchRadius := line.At(own.Distance), 15+exact.Mul(max(speed, 0), 1.5)
	nearestAhead, maxOffset, minOffset := searchRadius, math.Inf(1), math.Inf(-1)
	for i := range rivals {
		toRival := rivals[i].Position.Sub(car.Position)
		estimatedAhead := exact.Dot(toRival, station.Forward)
		if exact.Dot(toRival, toRival) > searchRadius*searchRadius || estimatedAhead < -exact.Mul(2, length) {
			continue
		}
		rival := line.Follow(rivals[i].Position, own.Distance+estimatedAhead)
		distanceAhead, distanceLeft := rival.Distance-own.Distance, rival.Offset-own.Offset
		if math.Abs(rival.Height) > 3 || math.Abs(rival.Offset) > 20 || distanceAhead < -length-1 {
			continue // The rival is on another section of the track, or behind.
		}
		if gap := distanceAhead - length; gap < 1 && distanceLeft > exact.Mul(lateralClearance, 0.5) {
			maxOffset = min(maxOffset, rival.Offset-lateralClearance)
		} else if gap < 1 && distanceLeft < exact.Mul(lateralClearance, -0.5) {
			minOffset = max(minOffset, rival.Offset+lateralClearance)
		} else if distanceAhead > 0 {
			rivalStation := line.At(rival.Distance)
			rivalSpeed := max(exact.Dot(rivals[i].Velocity, rivalStation.Forward), 0)
			if math.Abs(distanceLeft) < lateralClearance-0.3 {
				speedLimit = min(speedLimit, b.computeFollowingSpeed(gap, rivalSpeed))
			}
			const overtakeHorizon = 2.5 // s
			blocksPath := min(math.Abs(distanceLeft), math.Abs(rival.Offset-b.targetOffset)) < lateralClearance+1
			if blocksPath && distanceAhead < nearestAhead && gap < 6+exact.Mul(speed-rivalSpeed, overtakeHorizon)+exact.Mul(speed, b.timeHeadway) {
				nearestAhead, offset = distanceAhead, b.chooseOvertakingOffset(rival.Offset, lateralClearance+0.3, rivalStation)
			}
		}
	}
	if maxOffset < minOffset {
		return exact.Mul(maxOffset+minOffset, 0.5), speedLimit
	}
	return b.clampToRoad(exact.Clamp(offset, minOffset, maxOffset), station), speedLimit
}

// computeFollowingSpeed returns the highest speed in m/s from which the bot can slow to
// leaderSpeed behind a vehicle that is gap m ahead.
func (b *Bot) computeFollowingSpeed(gap, leaderSpeed float64) float64 {
	const comfortableDeceleration = 5 // m/s^2
	excessGap := gap - 1 - exact.Mul(leaderSpeed, b.timeHeadway)
	if excessGap < 0 {
		return max(leaderSpeed+excessGap, minFollowingSpeed)
	}
	return max(leaderSpeed+min(math.Sqrt(2*comfortableDeceleration*excessGap), excessGap), minFollowingSpeed)
}

// chooseOvertakingOffset returns the offset that is clearance m to one side of rivalOffset: the
// side nearer to the bot, unless the other has more road at station.
func (b *Bot) chooseOvertakingOffset(rivalOffset, clearance float64, station track.Station) float64 {
	nearSide := rivalOffset + math.Copysign(clearance, b.trackPosition.Offset-rivalOffset)
	farSide := rivalOffset + rivalOffset - nearSide
	if math.Abs(b.clampToRoad(nearSide, station)-nearSide) <= math.Abs(b.clampToRoad(farSide, station)-farSide)+0.3 {
		return nearSide
	}
	return farSide
}
