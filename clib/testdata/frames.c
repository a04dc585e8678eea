/* Plays the script on its standard input, which frames_test.go describes, and prints the nanoseconds
 * that the frames took and the X of the last pose. */
#define _POSIX_C_SOURCE 199309L
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "slipstream_game.h"

#define REQUIRE_SUCCESS(call) do { if ((call) < 0) return __LINE__; } while (0)

static unsigned char script[16 << 20], *cursor = script;

static void read_bytes(void *destination, size_t size) {
  memcpy(destination, cursor, size);
  cursor += size;
}

static double get_nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

int main(void) {
  unsigned char *end = script + fread(script, 1, sizeof script, stdin), packet[1100];
  slipstream_client client;
  slipstream_entity own_entity, entities[32];
  slipstream_pose poses[32];
  slipstream_car cars[32];
  slipstream_car_state states[32];
  slipstream_car_input input;
  slipstream_event event;
  int32_t size;
  double now;

  REQUIRE_SUCCESS(slipstream_create(SLIPSTREAM_LAYOUT, &client));
  read_bytes(&size, sizeof size);
  REQUIRE_SUCCESS(slipstream_load(client, cursor, size));
  cursor += size;
  double start = get_nanoseconds();
  while (cursor < end) {
    read_bytes(&now, sizeof now);
    read_bytes(&input, sizeof input);
    for (read_bytes(&size, sizeof size); size > 0; read_bytes(&size, sizeof size)) {
      REQUIRE_SUCCESS(slipstream_receive(client, now, cursor, size));
      cursor += size;
    }
    if (slipstream_driving(client, &own_entity, 1) == 1) REQUIRE_SUCCESS(slipstream_set_input(client, own_entity, &input, sizeof input));
    REQUIRE_SUCCESS(slipstream_advance(client, now));
    while (slipstream_next_packet(client, packet, sizeof packet) > 0) {}
    while (slipstream_poll(client, &event, NULL, 0) > 0) {}
    REQUIRE_SUCCESS(slipstream_poses(client, poses, 32));
    REQUIRE_SUCCESS(slipstream_cars(client, cars, 32));
    REQUIRE_SUCCESS(slipstream_states(client, SLIPSTREAM_KIND_CAR, entities, states, sizeof states[0], 32));
  }
  printf("%.0f %.17g\n", get_nanoseconds() - start, poses[31].position[0]);
  return 0;
}
