// Makes every invalid call that the library can detect. It is C++, so that it also checks the headers in C++.
#include <cmath>
#include <cstddef>
#include <cstring>
#include <initializer_list>

#include "edgecases_game.h"

static_assert(offsetof(edgecases_mixed_layout_state, class_2) == 8 && offsetof(edgecases_mixed_layout_state, Pairs[1].Grid[1][2]) == 64, "must match the Go layout");
static_assert(offsetof(edgecases_mixed_layout_state, Count) == 72 && sizeof(edgecases_smoke_effect) == 3, "must match the Go layout");
static_assert(sizeof(slipstream_status) == 48 && sizeof(slipstream_pose) == 48 && sizeof(slipstream_car) == 136 && sizeof(slipstream_event) == 40, "must match Slipstream.cs");

static bool last_error_contains(slipstream_client client, const char *substring) {
  char text[200];
  return slipstream_last_error(client, text, sizeof text) > 0 && std::strstr(text, substring);
}

static void require_all_calls_return(slipstream_client client, int expected_code) {
  slipstream_join join = {};
  slipstream_status status;
  slipstream_event event;
  for (int result : {
           slipstream_connect(client, &join), slipstream_send(client, "", 0), slipstream_load(client, "", 0), slipstream_receive(client, 0, "", 0),
           slipstream_next_packet(client, nullptr, 0), slipstream_driving(client, nullptr, 0), slipstream_set_input(client, 1, "", 1),
           slipstream_advance(client, 0), slipstream_get_status(client, &status), slipstream_poses(client, nullptr, 0), slipstream_cars(client, nullptr, 0),
           slipstream_states(client, 0, nullptr, nullptr, 0, 0), slipstream_poll(client, &event, nullptr, 0)})
    assert(result == expected_code);
}

static slipstream_client client;
static int callback_count;

// The game's Load calls this from inside slipstream_load.
static void call_reentrantly() {
  require_all_calls_return(client, SLIPSTREAM_FAILED);
  assert(slipstream_destroy(client) == SLIPSTREAM_FAILED && last_error_contains(client, "inside slipstream_advance or slipstream_load"));
  callback_count++;
}

int main() {
  assert(slipstream_create(EDGECASES_LAYOUT, nullptr) == SLIPSTREAM_BAD_ARGUMENT);
  assert(slipstream_create(EDGECASES_LAYOUT + 1, &client) == SLIPSTREAM_BAD_ARGUMENT && client == 0 && last_error_contains(0, "generate it again"));
  require_all_calls_return(0, SLIPSTREAM_BAD_HANDLE);
  assert(slipstream_create(EDGECASES_LAYOUT, &client) == 0);
  require_all_calls_return(client + 1, SLIPSTREAM_BAD_HANDLE);

  slipstream_event event;
  slipstream_entity entity;
  slipstream_join join = {};
  join.roots = "nonsense";
  const int size = sizeof(edgecases_mixed_layout_state);
  for (int result : {
           slipstream_connect(client, nullptr), slipstream_connect(client, &join), slipstream_send(client, nullptr, 1), slipstream_load(client, nullptr, 1),
           slipstream_load(client, "", -1), slipstream_receive(client, 0, nullptr, 1), slipstream_next_packet(client, nullptr, 1),
           slipstream_driving(client, nullptr, 1), slipstream_set_input(client, 1, nullptr, 1), slipstream_advance(client, NAN),
           slipstream_get_status(client, nullptr), slipstream_poses(client, nullptr, 1), slipstream_cars(client, nullptr, 1),
           slipstream_states(client, EDGECASES_KIND_MIXED_LAYOUT, &entity, nullptr, size, 1), slipstream_states(client, 0, nullptr, nullptr, size + 1, 0),
           slipstream_states(client, 1, nullptr, nullptr, size, 0), slipstream_poll(client, nullptr, nullptr, 0), slipstream_poll(client, &event, nullptr, 1),
           slipstream_last_error(client, nullptr, 1)})
    assert(result == SLIPSTREAM_BAD_ARGUMENT);
  assert(slipstream_set_input(client, 1, "", 1) == SLIPSTREAM_NO_WORLD && slipstream_send(client, "", 0) == SLIPSTREAM_DISCONNECTED);
  assert(slipstream_load(client, "fail", 4) == SLIPSTREAM_FAILED && last_error_contains(client, "injected failure"));

  char buffer[1100];
  assert(slipstream_load(client, "empty", 5) == 0 && slipstream_advance(client, 1) == 0);
  assert(slipstream_poll(client, &event, buffer, 4) == SLIPSTREAM_TOO_SMALL && event.size == 5);
  assert(slipstream_poll(client, &event, buffer, 5) == 1 && event.type == SLIPSTREAM_WORLD && std::memcmp(buffer, "empty", 5) == 0);
  assert(slipstream_next_packet(client, buffer, 1) == SLIPSTREAM_TOO_SMALL && slipstream_next_packet(client, buffer, 1100) > 1);
  assert(slipstream_next_packet(client, buffer, 1100) == 0 && slipstream_poll(client, &event, nullptr, 0) == 0);
  assert(slipstream_set_input(client, 1, "", 1) == SLIPSTREAM_NO_ENTITY && slipstream_receive(client, 1, "x", 1) == SLIPSTREAM_FAILED);
  assert(slipstream_last_error(client, buffer, 4) > 3 && std::strlen(buffer) == 3);

  struct {
    char prefix[8];
    void (*function)();
  } description = {{'c', 'a', 'l', 'l', 'b', 'a', 'c', 'k'}, call_reentrantly};
  assert(slipstream_load(client, &description, sizeof description) == 0 && callback_count == 1 && slipstream_advance(client, 2) == 0);

  assert(slipstream_load(client, "panic", 5) == SLIPSTREAM_PANICKED && last_error_contains(client, "panic: injected failure"));
  require_all_calls_return(client, SLIPSTREAM_PANICKED);
  assert(slipstream_destroy(client) == 0 && slipstream_destroy(client) == SLIPSTREAM_BAD_HANDLE);
  require_all_calls_return(client, SLIPSTREAM_BAD_HANDLE);
}
