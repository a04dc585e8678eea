// Converts the state of the keyboard and a gamepad into a vehicle's input.

/** @import { VehicleInput } from "./protocol.js" */

/** @typedef {"throttle" | "brake" | "left" | "right" | "handbrake"} Action */

/** @type {Record<string, Action | undefined>} */
const actionByKeyCode = {
  ArrowUp: "throttle", KeyW: "throttle", ArrowDown: "brake", KeyS: "brake", ArrowLeft: "left", KeyA: "left",
  ArrowRight: "right", KeyD: "right", Space: "handbrake",
};
// These are the button indices of the standard gamepad mapping.
const gamepadButtons = { a: 0, b: 1, x: 2, leftTrigger: 6, rightTrigger: 7 };
const stickDeadZone = 0.12;
const reverseSpeedThreshold = 1; // m/s. Below it, the brake selects reverse.

export class InputController {
  #sendInput;
  /** @type {Set<string>} */
  #pressedKeyCodes = new Set();
  #keyboardSteer = 0;
  #lastSpeed = 0;
  #isReversing = false;
  #lastSentJson = "";

  /** @param {(input: VehicleInput) => boolean} sendInput It receives each changed input, and returns whether it was sent. */
  constructor(sendInput) {
    this.#sendInput = sendInput;
    addEventListener("keydown", event => this.#handleKey(event, true));
    addEventListener("keyup", event => this.#handleKey(event, false));
    addEventListener("blur", () => {
      this.#pressedKeyCodes.clear();
      this.pollInput(0, this.#lastSpeed);
    });
    // A clicked form control loses focus, so that the keys drive again. One reached with Tab keeps it.
    addEventListener("pointerup", () => setTimeout(() => /** @type {HTMLElement} */ (document.activeElement).blur()));
  }

  /**
   * @param {KeyboardEvent} event
   * @param {boolean} isPressed
   */
  #handleKey(event, isPressed) {
    if (!actionByKeyCode[event.code]) return;
    if (isPressed) {
      if (event.ctrlKey || event.metaKey || /** @type {Element} */ (event.target).matches("input, button")) return;
      this.#pressedKeyCodes.add(event.code);
    } else {
      this.#pressedKeyCodes.delete(event.code);
    }
    event.preventDefault();
    this.pollInput(0, this.#lastSpeed); // The change is sent immediately, without waiting for the next frame.
  }

  /**
   * Returns 1 if a key for action is pressed, and otherwise 0.
   * @param {Action} action
   */
  #getKeyValue(action) {
    return [...this.#pressedKeyCodes].some(code => actionByKeyCode[code] === action) ? 1 : 0;
  }

  /**
   * Reads the devices, and sends the input if it has changed.
   * @param {number} deltaSeconds
   * @param {number} speed The vehicle's speed in m/s.
   */
  pollInput(deltaSeconds, speed) {
    this.#lastSpeed = speed;
    // Keyboard steering is rate-limited. Its range decreases with speed, since full lock would make the tyres slide.
    const targetSteer = (this.#getKeyValue("right") - this.#getKeyValue("left")) / (1 + speed / 45);
    const maxSteerChange = deltaSeconds * (targetSteer === 0 ? 5 : 2.5);
    this.#keyboardSteer += Math.max(-maxSteerChange, Math.min(maxSteerChange, targetSteer - this.#keyboardSteer));

    const gamepad = [...navigator.getGamepads?.() ?? []].find(candidate => candidate?.connected);
    /** @type {(index: number) => number} */
    const getButtonValue = index => gamepad?.buttons[index]?.value ?? 0;
    const stickX = gamepad?.axes[0] ?? 0;
    const stickDeflection = Math.max(Math.abs(stickX) - stickDeadZone, 0) / (1 - stickDeadZone);
    const throttle = Math.max(this.#getKeyValue("throttle"), getButtonValue(gamepadButtons.rightTrigger), getButtonValue(gamepadButtons.a));
    const brake = Math.max(this.#getKeyValue("brake"), getButtonValue(gamepadButtons.leftTrigger), getButtonValue(gamepadButtons.x));
    this.#isReversing = brake > 0 && throttle === 0 && (this.#isReversing || speed < reverseSpeedThreshold);
    const input = {
      steer: this.#keyboardSteer + Math.sign(stickX) * stickDeflection ** 1.5,
      throttle: this.#isReversing ? brake : throttle,
      brake: this.#isReversing ? 0 : brake,
      reverse: this.#isReversing,
      handbrake: this.#getKeyValue("handbrake") + getButtonValue(gamepadButtons.b) > 0,
    };
    const json = JSON.stringify(input);
    if (json !== this.#lastSentJson && this.#sendInput(input)) this.#lastSentJson = json;
  }
}
