/* Joins "vehicle-demo serve", and drives its car 40 m at full throttle.
 * Usage: drive [ADDRESS [TOKEN FINGERPRINT]]; docs/c-library.md says how to build it. */
#define _POSIX_C_SOURCE 199309L
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "slipstream_game.h"

enum { MAX_ENTITIES = 256 };

static slipstream_client client;

static int check_result(int result) {
  if (result < 0) {
    char text[512];
    slipstream_last_error(client, text, sizeof text);
    fprintf(stderr, "error %d: %s\n", result, text);
    exit(1);
  }
  return result;
}

static double get_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static slipstream_pose find_pose(slipstream_entity entity) {
  static slipstream_pose poses[MAX_ENTITIES];
  int count = check_result(slipstream_poses(client, poses, MAX_ENTITIES)), i = 0;
  while (i + 1 < count && i + 1 < MAX_ENTITIES && poses[i].entity != entity) i++;
  return poses[i];
}

int main(int argc, char **argv) {
  slipstream_join join = {.address = argc > 1 ? argv[1] : NULL, .token = argc > 3 ? argv[2] : NULL, .fingerprint = argc > 3 ? argv[3] : NULL};
  check_result(slipstream_create(SLIPSTREAM_LAYOUT, &client));
  check_result(slipstream_connect(client, &join));

  slipstream_entity own_entity = 0;
  slipstream_pose start_pose = {0};
  double distance = 0;
  int car_count = 0;
  for (double deadline = get_seconds() + 60; distance < 40 && get_seconds() < deadline; nanosleep(&(struct timespec){.tv_nsec = 8000000}, NULL)) {
    check_result(slipstream_advance(client, get_seconds()));
    for (slipstream_event event; check_result(slipstream_poll(client, &event, NULL, 0));)
      car_count += event.type == SLIPSTREAM_ENTERED && event.index == SLIPSTREAM_KIND_CAR;
    if (check_result(slipstream_driving(client, &own_entity, 1)) == 0) continue;

    slipstream_car_input input = {.Throttle = 1};
    check_result(slipstream_set_input(client, own_entity, &input, sizeof input));
    slipstream_pose pose = find_pose(own_entity);
    if (start_pose.entity == 0) start_pose = pose;
    distance = hypot(pose.position[0] - start_pose.position[0], pose.position[2] - start_pose.position[2]);
  }

  static slipstream_car cars[MAX_ENTITIES];
  for (int i = 0, count = check_result(slipstream_cars(client, cars, MAX_ENTITIES)); i < count && i < MAX_ENTITIES; i++)
    if (cars[i].entity == own_entity) printf("%.0f m/s, with the rear wheels at %.0f rad/s\n", cars[i].speed, cars[i].wheels[2].spin);
  slipstream_status status;
  check_result(slipstream_get_status(client, &status));
  printf("drove %.0f m among %d cars, divergences: %d\n", distance, car_count, status.divergences);
  check_result(slipstream_destroy(client));
  return distance < 40 || status.divergences > 0;
}
