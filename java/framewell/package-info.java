/**
 * Framewell's engine, codec, monitor and memory report. Start from {@link framewell.Framewell}.
 *
 * <ul>
 *   <li>Every failure is a {@link framewell.FramewellException}. No argument may be null.
 *   <li>Every object is safe from any thread.
 *   <li>Settings are maps with the keys of a pipeline file. A value is text, a number, a boolean, a
 *       path, or a list or an array of numbers.
 *   <li>An empty optional means "not available".
 *   <li>Later versions may add components to records, which keep their constructors, and constants
 *       to enums.
 * </ul>
 */
package framewell;
