/* Reads the script that frames_test.go describes from standard input, and replays it once for each
 * seed, with random calls in between: jumps of the clock, reloads, lost and repeated packets, short
 * buffers and arbitrary input bytes. It fails if a call panics or a pose is not finite. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "slipstream_game.h"

enum { SEED_COUNT = 12, CAPACITY = 32 };

static unsigned char script[16 << 20], *cursor;
static slipstream_client client;
static unsigned seed;
static long pose_count;

static void read_bytes(void *destination, size_t size) {
  memcpy(destination, cursor, size);
  cursor += size;
}

static int require_no_panic(int result) {
  if (result == SLIPSTREAM_PANICKED) {
    static char text[8192];
    slipstream_last_error(client, text, sizeof text);
    printf("seed %u: %s\n", seed, text);
    exit(1);
  }
  return result;
}

static void read_outputs(void) {
  slipstream_pose poses[CAPACITY];
  slipstream_car cars[CAPACITY];
  slipstream_car_state states[CAPACITY];
  slipstream_entity entities[CAPACITY];
  slipstream_status status;
  slipstream_event event;
  unsigned char buffer[1100];
  int capacity = rand() % (CAPACITY + 1), count = require_no_panic(slipstream_poses(client, poses, capacity));
  for (int i = 0; i < count && i < capacity; i++, pose_count++) {
    if (!isfinite(poses[i].position[0] + poses[i].position[1] + poses[i].position[2] + poses[i].rotation[3])) {
      printf("seed %u: pose %d is not finite\n", seed, i);
      exit(1);
    }
  }
  require_no_panic(slipstream_cars(client, cars, capacity));
  require_no_panic(slipstream_states(client, rand() % 2, entities, states, sizeof states[0], capacity));
  require_no_panic(slipstream_get_status(client, &status));
  require_no_panic(slipstream_poll(client, &event, buffer, rand() % (int)sizeof buffer));
  require_no_panic(slipstream_next_packet(client, buffer, rand() % (int)sizeof buffer));
}

static void set_random_input(void) {
  slipstream_entity entity = (slipstream_entity)(rand() % 40);
  unsigned char input[sizeof(slipstream_car_input)];
  for (size_t i = 0; i < sizeof input; i++) input[i] = (unsigned char)(rand() % 2 ? rand() : 0xff);
  require_no_panic(slipstream_driving(client, &entity, rand() % 2));
  require_no_panic(slipstream_set_input(client, entity, input, sizeof input));
}

static double perturb_time(double seconds) {
  const double extremes[] = {0, seconds / 2, seconds + 0.5, seconds + 5, seconds + 1e5, 9e9};
  return rand() % 60 ? seconds : extremes[rand() % 6];
}

static void replay_script(const unsigned char *end) {
  int32_t description_size, size;
  cursor = script;
  read_bytes(&description_size, sizeof description_size);
  const unsigned char *description = cursor;
  cursor += description_size;
  require_no_panic(slipstream_load(client, description, description_size));
  while (cursor < end) {
    double seconds;
    read_bytes(&seconds, sizeof seconds);
    cursor += sizeof(slipstream_car_input);
    for (read_bytes(&size, sizeof size); size > 0; cursor += size, read_bytes(&size, sizeof size)) {
      for (int copies = rand() % 20 ? 1 : rand() % 3; copies > 0; copies--)
        require_no_panic(slipstream_receive(client, perturb_time(seconds), cursor, size));
      read_outputs();
    }
    set_random_input();
    if (rand() % 10) require_no_panic(slipstream_advance(client, perturb_time(seconds)));
    if (rand() % 400 == 0) require_no_panic(slipstream_load(client, description, rand() % 2 ? description_size : description_size / 2));
    read_outputs();
  }
}

int main(void) {
  const unsigned char *end = script + fread(script, 1, sizeof script, stdin);
  for (seed = 1; seed <= SEED_COUNT; seed++) {
    srand(seed);
    if (slipstream_create(SLIPSTREAM_LAYOUT, &client) != 0) return 1;
    read_outputs();
    replay_script(end);
    if (slipstream_destroy(client) != 0) return 1;
  }
  return pose_count == 0;
}
