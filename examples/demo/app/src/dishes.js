export const DISHES = [
  { name: "Lentil soup", ingredients: "red lentils, carrot, cumin" },
  { name: "Tomato tart", ingredients: "pastry, tomato, mustard" },
  { name: "Carrot cake", ingredients: "flour, carrot, walnuts" },
];
