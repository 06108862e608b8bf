# All that the robot says in English. Every language's file has these keys and these {fields}.
# {thing} is a phrase such as "the red mug" or a taught name, and {words} quotes the speaker.
replies:
  object: "{thing} (object {id})"
  found: "That is {thing}."
  no_position: "That is {thing}, but I have no 3D position for it."
  gone: "I cannot see it now."
  no_such_number: "I do not see object {id}."
  nothing_in_view: "I do not see any objects."
  absent: 'I do not see "{words}". If it is here, show me which one it is.'
  last_seen: 'I do not see "{words}" now. I last saw it {where}, {when}.'
  question: "Do you mean {choices}?"
  doubt: 'I am not sure that I recognise "{words}".'
  show_me: "Then I do not know which one it is. Show me."
  no_longer_sure: "I am no longer sure which it is. Ask again."
  not_sure: "I am not sure what you want, so I will leave everything as it is."
  learned: 'Got it: "{words}" is object {id}.'
  ask_to_learn: 'Should "{words}" mean that one from now on?'
  confirmed: "Good, I will remember that."
  good: "Good."
  all_right: "All right."
  stopped: "Stopped."
  declined: "All right, I will not pick anything up."
  nothing_to_correct: "There is nothing to correct. Ask for something first."
  nothing_to_continue: "There is nothing to continue."
  undone: "Undone."
  nothing_to_undo: "There is nothing to undo."
  destination: "The place for it is {thing}."
  holding: "I am holding object {id}."
  put_on: "I will put it on top."
  put_in: "I will put it inside."
  put_by: "I will put it next to that."
  put_at: "I will put it where you pointed."
  put_free: "I will put it on a free spot."
  put_person: "I will hand it to you."
  show_where: "Where should I put it? Click on the place."
  thing_or_place: "Do you mean the thing to take, or the place for it?"
  cannot_place: "I have no arm that can place things, so I will leave it."
  placed: "I have placed object {id}."
  not_placed: "I could not place object {id}."
  offered: "Here it is. Say \"let go\" when you have it."
  cannot_do_all: 'I cannot do this part: "{words}". So I will do none of it.'
  more_to_come: 'Say "next" when you are ready for the next thing.'
  other_count: 'For "{words}" I count {count}. Tell me which one to take.'
  one_at_a_time: "I can take one thing at a time. Which comes first?"
  unsupported: "I can pick a thing up, put it somewhere or say where it is. Which thing do you mean?"
  too_long: "That is too long for me. Please ask in at most {count} characters."
  other_language: "I understand English, Italian, German, Spanish, French and Chinese."
  unclear_which: 'I am not sure which one "{words}" is, so nothing has changed.'
  called: "I call it {names}."
  no_name: "It has no name yet. I would call it {thing}."
  name_forgotten: 'I have forgotten the name "{words}".'
  name_unknown: 'I know nothing by the name "{words}".'
  added: 'That is now object {id}. To name it, say "call it" and a name.'
  in_view: "I see {things}."
  known: "I know these names: {names}."
  none_known: "Nobody has taught me a name yet."
  and_more: "{count} more"
  counted: "I count {count}."
  help: >-
    I can pick up a thing that you describe or name, put it on, in or next to another or where you
    click, and hand it to you. I can say where things are and what I see. If I
    choose the wrong one, correct me, and I will remember. To teach me a name, say "call it" and the
    name. Say "stop" at any time.
  old_picture: "My picture of it is {count} s old, so I will leave it. Ask again."
  told_to_stop: "I was told to stop, so I will leave it."
  arm_busy: "The arm is busy. Wait for it, or stop it."
  picked: "I have picked object {id}."
  not_picked: "I could not pick object {id}."
  put_down: "I have put it down."
  gripper_open: "The gripper is open."
  arm_home: "The arm is home."
  # Parts of the sentences above.
  quoted: '"{words}"'
  comma: ", "
  or: "{first} or {last}"
  and: "{first} and {last}"
  sentences: "{first} {last}"
  noun_phrase: "{article} {colour} {kind}"
  thing_where: "{thing} {where}"
  left: "on the left"
  middle: "in the middle"
  right: "on the right"
  my_left: "on my left"
  my_right: "on my right"
  front: "at the front"
  back: "at the back"
  # {noun} is {thing} without its article. A language uses whichever suits it.
  nth_from_left: "the {nth} {noun} from the left"
  nth_from_front: "the {nth} {noun} from the front"
  second: "second"
  third: "third"
  fourth: "fourth"
  moment_ago: "a moment ago"
  minute_ago: "1 minute ago"
  minutes_ago: "{count} minutes ago"
  hour_ago: "1 hour ago"
  hours_ago: "{count} hours ago"
  day_ago: "1 day ago"
  days_ago: "{count} days ago"

# The words for 1 to 20, in order, with a slash between forms of one number.
numbers: >-
  one, two, three, four, five, six, seven, eight, nine, ten, eleven, twelve, thirteen, fourteen,
  fifteen, sixteen, seventeen, eighteen, nineteen, twenty

# For each colour of the glossary: the form for `noun_phrase` with a masculine or neuter noun, the
# form with a feminine noun, and then every other form that people use. English needs none.
colours: {}

# For each thing of the glossary: its gender (m, f or n), its article, the noun, and then its plural
# and its other common names. `one` stands for a thing whose kind is not known.
kinds:
  one: n, the, one
