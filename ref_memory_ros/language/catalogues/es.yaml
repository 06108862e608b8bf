# Spanish (Spain and Latin America). The text is model-written.
replies:
  object: "{thing} (objeto {id})"
  found: "Ahí tienes {thing}."
  no_position: "Veo {thing}, pero no tengo su posición en 3D."
  gone: "Ahora no veo ese objeto."
  no_such_number: "No veo el objeto {id}."
  nothing_in_view: "No veo ningún objeto."
  absent: "No veo «{words}». Si está aquí, muéstrame cuál es."
  last_seen: "Ahora no veo «{words}». La última vez que vi ese objeto estaba {where}, {when}."
  question: "¿Quieres decir {choices}?"
  doubt: "No sé si reconozco «{words}»."
  show_me: "Entonces no sé cuál es. Muéstramelo."
  no_longer_sure: "Ya no tengo claro cuál es. Pídemelo otra vez."
  not_sure: "No tengo claro qué quieres, así que lo dejo todo como está."
  learned: "Entendido: «{words}» es el objeto {id}."
  ask_to_learn: "¿Quieres que «{words}» sea ese objeto a partir de ahora?"
  confirmed: "Bien, lo recordaré."
  good: "Bien."
  all_right: "De acuerdo."
  stopped: "Me detengo."
  declined: "De acuerdo, no voy a recoger nada."
  nothing_to_correct: "No hay nada que corregir. Primero pídeme algo."
  nothing_to_continue: "No queda nada pendiente."
  undone: "Cambio deshecho."
  nothing_to_undo: "No hay nada que deshacer."
  destination: "Su destino es este: {thing}."
  holding: "Tengo el objeto {id} en la pinza."
  put_on: "Pondré el objeto encima."
  put_in: "Pondré el objeto dentro."
  put_by: "Pondré el objeto al lado."
  put_at: "Pondré el objeto donde señalaste."
  put_free: "Pondré el objeto en un sitio libre."
  put_person: "Te paso el objeto."
  show_where: "¿Dónde pongo el objeto? Haz clic en el lugar."
  thing_or_place: "¿Te refieres al objeto que debo tomar o a su destino?"
  cannot_place: "No tengo un brazo que pueda colocar cosas, así que lo dejo donde está."
  placed: "He colocado el objeto {id}."
  not_placed: "No pude colocar el objeto {id}."
  offered: "Aquí tienes. Di «abre la pinza» cuando lo tengas."
  cannot_do_all: "No puedo hacer esta parte: «{words}». Así que no haré nada."
  more_to_come: "Di «siguiente» cuando quieras el próximo objeto."
  other_count: "Para «{words}» cuento {count}. Dime cuál tomo."
  one_at_a_time: "Solo puedo tomar una cosa a la vez. ¿Cuál va primero?"
  unsupported: "Puedo recoger un objeto, colocarlo o decir dónde está. ¿A qué objeto te refieres?"
  too_long: "Es demasiado largo para mí. Por favor, pídemelo en {count} caracteres como máximo."
  other_language: "Entiendo inglés, italiano, alemán, español, francés y chino."
  unclear_which: "No tengo claro cuál es «{words}», así que no he cambiado nada."
  called: "A ese objeto lo llamo {names}."
  no_name: "Todavía no tiene nombre. Yo diría {thing}."
  name_forgotten: "He olvidado el nombre «{words}»."
  name_unknown: "No conozco nada con el nombre «{words}»."
  added: "Ahora es el objeto {id}. Para ponerle nombre, di «llámalo» y un nombre."
  in_view: "Veo {things}."
  known: "Conozco estos nombres: {names}."
  none_known: "Todavía nadie me ha enseñado ningún nombre."
  and_more: "{count} más"
  counted: "Cuento {count}."
  help: >-
    Puedo recoger un objeto que describas o nombres, ponerlo encima, dentro o al lado de otro o
    donde hagas clic, y dártelo. Puedo decirte dónde están las cosas y qué veo. Si
    me equivoco de objeto, corrígeme y lo recordaré. Para enseñarme un nombre, di «llámalo» y el
    nombre. Puedes decir «alto» en cualquier momento.
  old_picture: "Mi imagen de ese objeto es de hace {count} s, así que no lo toco. Pídemelo otra vez."
  told_to_stop: "Me pidieron que parara, así que lo dejo."
  arm_busy: "El brazo está ocupado. Espera a que termine o detenlo."
  picked: "He recogido el objeto {id}."
  not_picked: "No pude recoger el objeto {id}."
  put_down: "Ya dejé el objeto."
  gripper_open: "La pinza está abierta."
  arm_home: "El brazo está en su posición inicial."
  quoted: "«{words}»"
  comma: ", "
  or: "{first} o {last}"
  and: "{first} y {last}"
  sentences: "{first} {last}"
  noun_phrase: "{article} {kind} {colour}"
  thing_where: "{thing} {where}"
  left: "a la izquierda"
  middle: "en el centro"
  right: "a la derecha"
  my_left: "a mi izquierda"
  my_right: "a mi derecha"
  front: "al frente"
  back: "al fondo"
  nth_from_left: "{thing} en {nth} lugar desde la izquierda"
  nth_from_front: "{thing} en {nth} lugar desde el frente"
  second: "segundo"
  third: "tercer"
  fourth: "cuarto"
  moment_ago: "hace un momento"
  minute_ago: "hace un minuto"
  minutes_ago: "hace {count} minutos"
  hour_ago: "hace una hora"
  hours_ago: "hace {count} horas"
  day_ago: "hace un día"
  days_ago: "hace {count} días"

numbers: >-
  uno/una/un, dos, tres, cuatro, cinco, seis, siete, ocho, nueve, diez, once, doce, trece, catorce,
  quince, dieciséis/dieciseis, diecisiete, dieciocho, diecinueve, veinte

colours:
  red: rojo, roja, rojos, rojas, colorado, colorada, colorados, coloradas
  orange: naranja, naranja, naranjas, anaranjado, anaranjada, anaranjados, anaranjadas
  yellow: amarillo, amarilla, amarillos, amarillas
  green: verde, verde, verdes
  blue: azul, azul, azules, celeste, celestes
  purple: morado, morada, morados, moradas, violeta, violetas, púrpura, púrpuras, lila, lilas
  pink: rosa, rosa, rosas, rosado, rosada, rosados, rosadas, fucsia
  brown: marrón, marrón, marrones, café, cafés, castaño, castaña, pardo, parda
  black: negro, negra, negros, negras
  white: blanco, blanca, blancos, blancas
  grey: gris, gris, grises
  silver: plateado, plateada, plateados, plateadas
  transparent: transparente, transparente, transparentes, translúcido, translúcida, incoloro, incolora

kinds:
  one: m, el, objeto, objetos, cosa, cosas
  mug: f, la, taza, tazas, jarro, jarros
  cup: f, la, taza, tazas, tacita, tacitas, pocillo, pocillos
  paper cup: m, el, vaso de papel, vasos de papel, vaso de cartón, vasos de cartón, vaso desechable, vasos desechables
  drinking glass: m, el, vaso, vasos, vasito, vasitos
  wine glass: f, la, copa, copas, copa de vino, copas de vino
  bottle: f, la, botella, botellas, botellita, botellitas, botellín, botellines
  water bottle: f, la, botella de agua, botellas de agua, cantimplora, cantimploras
  wine bottle: f, la, botella de vino, botellas de vino
  spray bottle: m, el, pulverizador, pulverizadores, atomizador, atomizadores, rociador, rociadores, espray, spray
  can: f, la, lata, latas, latita, latitas
  soda can: f, la, lata de refresco, latas de refresco, lata de gaseosa, latas de gaseosa
  tin of food: f, la, lata de conserva, latas de conserva, conserva, conservas
  jar: m, el, frasco, frascos, tarro, tarros, bote, botes
  bowl: m, el, bol, boles, cuenco, cuencos, tazón, tazones, bowl
  plate: m, el, plato, platos, platito, platitos
  pot: f, la, olla, ollas, cacerola, cacerolas, cazuela, cazuelas
  pan: f, la, sartén, sartenes
  kettle: m, el, hervidor, hervidores, pava, pavas
  teapot: f, la, tetera, teteras
  jug: f, la, jarra, jarras
  vase: m, el, florero, floreros, jarrón, jarrones
  flask: m, el, termo, termos, matraz, matraces
  tray: f, la, bandeja, bandejas, charola, charolas
  basket: f, la, cesta, cestas, canasta, canastas, cesto, cestos, canasto, canastos
  bucket: m, el, balde, baldes, cubeta, cubetas
  box: f, la, caja, cajas, cajita, cajitas
  cardboard box: f, la, caja de cartón, cajas de cartón
  cereal box: f, la, caja de cereales, cajas de cereales, caja de cereal, cajas de cereal
  box of tea: f, la, caja de té, cajas de té
  carton: m, el, cartón, cartones, brik, briks, tetrabrik, tetrabriks
  milk carton: m, el, cartón de leche, cartones de leche, brik de leche, briks de leche, caja de leche, cajas de leche
  juice carton: m, el, cartón de jugo, cartones de jugo, cartón de zumo, cartones de zumo, brik de zumo, briks de zumo, caja de jugo, cajas de jugo
  food container: m, el, táper, táperes, tápers, tupper, tuppers, fiambrera, fiambreras, recipiente, recipientes
  bag: f, la, bolsa, bolsas, bolso, bolsos
  packet: m, el, paquete, paquetes
  bag of crisps: f, la, bolsa de papas fritas, bolsas de papas fritas, bolsa de patatas fritas, bolsas de patatas fritas, bolsa de papitas, bolsas de papitas
  tube of crisps: m, el, tubo de papas fritas, tubos de papas fritas, tubo de patatas fritas, tubos de patatas fritas, bote de patatas, botes de patatas
  tube: m, el, tubo, tubos
  lid: f, la, tapa, tapas, tapadera, tapaderas
  coaster: m, el, posavasos, posavasos, portavasos
  napkin: f, la, servilleta, servilletas
  spoon: f, la, cuchara, cucharas, cucharita, cucharitas, cucharilla, cucharillas
  fork: m, el, tenedor, tenedores
  knife: m, el, cuchillo, cuchillos
  chopsticks: p, los, palillos, palillos chinos, palitos chinos
  spatula: f, la, espátula, espátulas
  ladle: m, el, cucharón, cucharones
  whisk: m, el, batidor, batidores, varillas
  peeler: m, el, pelador, peladores, pelapapas, pelapatatas
  grater: m, el, rallador, ralladores
  tongs: p, las, pinzas de cocina, pinzas, tenazas
  bottle opener: m, el, abrebotellas, abrebotellas, destapador, destapadores, abridor, abridores
  cutting board: f, la, tabla de cortar, tablas de cortar, tabla de picar, tablas de picar, tabla, tablas
  salt shaker: m, el, salero, saleros
  sponge: f, la, esponja, esponjas, estropajo, estropajos
  cloth: m, el, trapo, trapos, paño, paños, bayeta, bayetas, repasador, repasadores
  towel: f, la, toalla, toallas
  brush: m, el, cepillo, cepillos
  toothbrush: m, el, cepillo de dientes, cepillos de dientes
  toothpaste: f, la, pasta de dientes, pastas de dientes, pasta dental, crema dental, dentífrico, dentífricos
  soap: m, el, jabón, jabones
  shampoo: m, el, champú, champús, shampoo
  deodorant: m, el, desodorante, desodorantes
  comb: m, el, peine, peines, peineta, peinetas, peinilla, peinillas
  razor: f, la, maquinilla de afeitar, maquinillas de afeitar, maquinilla, maquinillas, afeitadora, afeitadoras, rastrillo, rastrillos, rasuradora, rasuradoras
  tissue box: f, la, caja de pañuelos, cajas de pañuelos, pañuelos, clínex, kleenex
  paper roll: m, el, rollo de papel, rollos de papel, papel de cocina, papel higiénico
  pill bottle: m, el, frasco de pastillas, frascos de pastillas, bote de pastillas, botes de pastillas, pastillero, pastilleros
  lipstick: m, el, lápiz labial, lápices labiales, labial, labiales, pintalabios, barra de labios, barras de labios
  ball: f, la, pelota, pelotas, bola, bolas, balón, balones, pelotita, pelotitas
  tennis ball: f, la, pelota de tenis, pelotas de tenis
  block: m, el, bloque, bloques
  cube: m, el, cubo, cubos, cubito, cubitos
  toy: m, el, juguete, juguetes
  toy brick: f, la, pieza de construcción, piezas de construcción, pieza de lego, piezas de lego, lego, legos
  toy car: m, el, carrito de juguete, carritos de juguete, coche de juguete, coches de juguete, cochecito, cochecitos, carrito, carritos, autito, autitos
  soft toy: m, el, peluche, peluches, osito, ositos
  doll: f, la, muñeca, muñecas, muñeco, muñecos
  figurine: f, la, figurita, figuritas, figura, figuras, estatuilla, estatuillas
  rubber duck: m, el, patito de goma, patitos de goma, pato de goma, patos de goma, patito de hule, patitos de hule, patito, patitos
  dice: m, el, dado, dados
  puzzle cube: m, el, cubo de Rubik, cubos de Rubik, cubo Rubik, cubo mágico, cubos mágicos
  playing cards: f, la, baraja, barajas, naipes, cartas
  book: m, el, libro, libros
  notebook: m, el, cuaderno, cuadernos, libreta, libretas
  magazine: f, la, revista, revistas
  folder: f, la, carpeta, carpetas, fólder, fólderes, folder, folders
  binder: m, el, archivador, archivadores, carpeta de anillas, carpetas de anillas, bibliorato, biblioratos
  sheet of paper: f, la, hoja de papel, hojas de papel, hoja, hojas, folio, folios, papel, papeles
  envelope: m, el, sobre, sobres
  card: f, la, tarjeta, tarjetas
  sticky notes: p, las, notas adhesivas, nota adhesiva, pósit, pósits, post-it
  pen: m, el, bolígrafo, bolígrafos, boli, bolis, pluma, plumas, lapicera, lapiceras, lapicero, lapiceros, birome, biromes, esfero, esferos
  pencil: m, el, lápiz, lápices
  marker: m, el, marcador, marcadores, rotulador, rotuladores, plumón, plumones, fibrón, fibrones
  crayon: m, el, crayón, crayones, crayola, crayolas, cera, ceras
  eraser: f, la, goma de borrar, gomas de borrar, goma, gomas, borrador, borradores
  ruler: f, la, regla, reglas
  scissors: p, las, tijeras, tijera
  stapler: f, la, grapadora, grapadoras, engrapadora, engrapadoras, abrochadora, abrochadoras, corchetera, corcheteras
  hole punch: f, la, perforadora, perforadoras, agujereadora, agujereadoras
  tape: f, la, cinta adhesiva, cintas adhesivas, cinta, cintas, celo, diurex, scotch
  glue: m, el, pegamento, pegamentos, pegante, cola, adhesivo, adhesivos
  paper clip: m, el, clip, clips, sujetapapeles
  calculator: f, la, calculadora, calculadoras
  pencil case: m, el, estuche, estuches, cartuchera, cartucheras
  hammer: m, el, martillo, martillos
  screwdriver: m, el, destornillador, destornilladores, desarmador, desarmadores, desatornillador, desatornilladores
  wrench: f, la, llave inglesa, llaves inglesas, llave de tuercas, llaves de tuercas, llave fija, llaves fijas
  pliers: p, los, alicates, alicate, pinzas, pinza
  drill: m, el, taladro, taladros, taladradora, taladradoras
  saw: f, la, sierra, sierras, serrucho, serruchos
  clamp: f, la, abrazadera, abrazaderas, sargento, sargentos, prensa, prensas
  tape measure: f, la, cinta métrica, cintas métricas, metro, metros, flexómetro, flexómetros, huincha, huinchas
  paintbrush: m, el, pincel, pinceles, brocha, brochas
  screw: m, el, tornillo, tornillos
  bolt: m, el, perno, pernos, bulón, bulones
  gear: m, el, engranaje, engranajes, engrane, engranes, rueda dentada, ruedas dentadas
  padlock: m, el, candado, candados
  battery: f, la, pila, pilas, batería, baterías
  cable: m, el, cable, cables
  charger: m, el, cargador, cargadores
  flashlight: f, la, linterna, linternas
  lighter: m, el, encendedor, encendedores, mechero, mecheros
  light bulb: f, la, bombilla, bombillas, foco, focos, bombillo, bombillos, ampolleta, ampolletas, lamparita, lamparitas
  circuit board: f, la, placa de circuito, placas de circuito, placa, placas, circuito impreso, circuitos impresos
  key: f, la, llave, llaves
  wallet: f, la, billetera, billeteras, cartera, carteras, monedero, monederos
  coin: f, la, moneda, monedas
  watch: m, el, reloj de pulsera, relojes de pulsera, reloj, relojes
  glasses: p, las, gafas, lentes, anteojos, espejuelos
  phone: m, el, teléfono, teléfonos, móvil, móviles, celular, celulares, celu
  tablet: f, la, tableta, tabletas, tablet, tablets
  remote control: m, el, control remoto, controles remotos, mando a distancia, mandos a distancia, mando, mandos, control, controles
  computer mouse: m, el, ratón, ratones, mouse
  keyboard: m, el, teclado, teclados
  laptop: m, el, portátil, portátiles, laptop, laptops, computadora, computadoras, ordenador, ordenadores, computador, computadores
  monitor: m, el, monitor, monitores, pantalla, pantallas
  game controller: m, el, control de videojuegos, controles de videojuegos, mando de consola, mandos de consola, mando, mandos, control, controles, joystick, joysticks
  camera: f, la, cámara, cámaras
  headphones: p, los, auriculares, audífonos, cascos
  speaker: m, el, altavoz, altavoces, parlante, parlantes, bocina, bocinas
  microphone: m, el, micrófono, micrófonos, micro, micros
  usb stick: f, la, memoria USB, memorias USB, pendrive, pendrives, USB
  disc: m, el, disco, discos, CD, DVD
  lamp: f, la, lámpara, lámparas, flexo, flexos
  candle: f, la, vela, velas, veladora, veladoras
  clock: m, el, reloj, relojes, despertador, despertadores
  picture frame: m, el, portarretratos, portarretratos, portarretrato, marco, marcos, marco de fotos, marcos de fotos
  plant: f, la, planta, plantas, maceta, macetas
  flower: f, la, flor, flores
  stone: f, la, piedra, piedras, roca, rocas
  apple: f, la, manzana, manzanas
  banana: m, el, plátano, plátanos, banana, bananas, banano, bananos, guineo, guineos, cambur, cambures
  orange: f, la, naranja, naranjas
  lemon: m, el, limón, limones
  lime: f, la, lima, limas, limón verde, limones verdes
  pear: f, la, pera, peras
  peach: m, el, durazno, duraznos, melocotón, melocotones
  plum: f, la, ciruela, ciruelas
  kiwi: m, el, kiwi, kiwis
  mango: m, el, mango, mangos
  avocado: m, el, aguacate, aguacates, palta, paltas
  grapes: p, las, uvas, uva, racimo de uvas, racimos de uvas
  strawberry: f, la, fresa, fresas, frutilla, frutillas
  melon: m, el, melón, melones
  pineapple: f, la, piña, piñas, ananá, ananás
  tomato: m, el, tomate, tomates, jitomate, jitomates
  carrot: f, la, zanahoria, zanahorias
  cucumber: m, el, pepino, pepinos
  bell pepper: m, el, pimiento, pimientos, morrón, morrones, pimentón, pimentones
  broccoli: m, el, brócoli, brócolis, brécol
  onion: f, la, cebolla, cebollas
  garlic: m, el, ajo, ajos
  potato: f, la, papa, papas, patata, patatas
  mushroom: m, el, champiñón, champiñones, hongo, hongos, seta, setas
  corn: f, la, mazorca, mazorcas, maíz, elote, elotes, choclo, choclos
  egg: m, el, huevo, huevos
  nut: f, la, nuez, nueces, fruto seco, frutos secos
  bread: m, el, pan, panes, panecillo, panecillos
  sandwich: m, el, sándwich, sándwiches, bocadillo, bocadillos, bocata, bocatas, emparedado, emparedados
  cheese: m, el, queso, quesos
  pizza: f, la, pizza, pizzas
  cake: m, el, pastel, pasteles, tarta, tartas, torta, tortas, bizcocho, bizcochos, queque, queques
  donut: f, la, dona, donas, dónut, dónuts, donut, donuts, rosquilla, rosquillas
  cookie: f, la, galleta, galletas, galletita, galletitas
  chocolate bar: f, la, barra de chocolate, barras de chocolate, tableta de chocolate, tabletas de chocolate, chocolatina, chocolatinas, chocolate, chocolates
  sweets: p, los, caramelos, caramelo, dulces, dulce, golosinas, golosina, chuches
  shoe: m, el, zapato, zapatos, zapatilla, zapatillas
  sock: m, el, calcetín, calcetines, media, medias
  hat: m, el, sombrero, sombreros, gorro, gorros, gorra, gorras
  glove: m, el, guante, guantes
  backpack: f, la, mochila, mochilas, morral, morrales
  umbrella: m, el, paraguas, paraguas, sombrilla, sombrillas
  pillow: f, la, almohada, almohadas, cojín, cojines, almohadón, almohadones
